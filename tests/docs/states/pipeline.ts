/** A pipeline has checked the files of task 12's run. The stub of `gh` leaves its evidence file where it is. */
export default {
  parent: "open_run",
  covers: ["docs/ci.md", "import evidence.json"],
  async setup(sandbox) {
    const path = `${sandbox.repo}/evidence.json`;
    sandbox.write({ ".git/info/exclude": "evidence.json\njunit.xml\n" });
    await sandbox.runJson("ci --output evidence.json -- npm test", { env: { ISTOK_DATABASE: undefined } });
    sandbox.stubProgram("gh", ":");
    Object.assign(sandbox.samples, { "/tmp/ci": sandbox.repo, "/tmp/ci/evidence.json": path });
  },
};
