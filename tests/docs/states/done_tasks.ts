/** Tasks 12 and 13 are done in their own worktrees, and approved. */
export default {
  parent: "project",
  covers: ["task approve", "task request-changes", "task merge", "task report", "docs/merge.md", "docs/review.md"],
  async setup(sandbox) {
    await sandbox.runJson("check add lint -- npm run lint");
    for (const [number, path] of [[12, "src/redirect.ts"], [13, "src/session.ts"]]) {
      const { run } = await sandbox.runJson(`task start ${number} --worktree`);
      sandbox.write({ [path]: `export const task = ${number};\n` }, run.checkout);
      await sandbox.runJson(`task done ${number} --note Done`);
    }
    await sandbox.runJson("task approve 12 13");
  },
};
