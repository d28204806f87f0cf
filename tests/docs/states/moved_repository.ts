/** The project is bound to a directory that has since been moved to ~/code/shop. */
export default {
  parent: "project",
  covers: ["project rebind"],
  async setup(sandbox) {
    const formerPath = `${sandbox.home}/shop`;
    Deno.renameSync(sandbox.repo, formerPath);
    await sandbox.runJson("project rebind shop", { cwd: formerPath });
    Deno.renameSync(formerPath, sandbox.repo);
  },
};
