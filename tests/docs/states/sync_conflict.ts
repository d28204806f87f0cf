/** A synced project, with a conflict and a check from another machine. */
export default {
  parent: "team",
  covers: ["sync", "sync status", "sync resolve", "sync repair", "sync disable", "check approve", "ci --sync"]
    .concat("docs/ci.md#with-sync"),
  async setup(sandbox) {
    const other = { env: { ISTOK_DATABASE: `${sandbox.root}/other/istok.db` } };
    const update = "task update 1 --expected-revision 1 --title";
    for (const command of ["init", "task create --title Cart", "check add test -- npm test", "sync enable --yes"]) {
      await sandbox.runJson(command, other);
    }
    for (const command of ["init", "sync enable --yes", `${update} Basket`]) await sandbox.runJson(command);
    for (const command of [`${update} Trolley`, "sync"]) await sandbox.runJson(command, other);
    sandbox.samples["5f3a9c1e"] = (await sandbox.runJson("sync")).conflicts[0].id;
  },
};
