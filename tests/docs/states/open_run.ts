/** Task 12 has an open run with an edit, an artifact and a pass of the required check "lint". */
export default {
  parent: "project",
  covers: [
    ...["task done", "task progress", "task handoff", "resume", "check list", "check remove", "hook"],
    ...[
      "run validate",
      "run exec",
      "run wait",
      "run log",
      "run list",
      "run show",
      "run diff",
      "task diff",
      "run heartbeat",
      "run recover",
    ],
    ...["docs/runners.md", "run tests", "run finish", "run abandon", "run validation record"],
    ...["run artifact add", "run artifact list", "run artifact verify", "export", "backup", "gc"],
  ],
  async setup(sandbox) {
    await sandbox.runJson("check add lint -- npm run lint");
    const { run } = await sandbox.runJson("task start 12");
    sandbox.write({ "report.html": "<p>Passed</p>\n", "screenshots/login.png": "PNG" });
    await sandbox.runJson("run validate --task 12");
    const { artifact } = await sandbox.runJson("run artifact add --task 12 issue.md");
    Object.assign(sandbox.samples, { "3f9c2a1e": run.id.slice(-8), "5be07d92": artifact.id.slice(-8) });
    sandbox.env.LEASE = run.lease_id;
    Deno.mkdirSync(`${sandbox.home}/backups`);
  },
};
