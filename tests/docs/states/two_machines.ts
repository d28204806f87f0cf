/** From the command marked "on the other machine" onwards, commands use a second, empty database. */
export default {
  parent: "project",
  covers: ["docs/moving-data.md"],
  run(sandbox, command) {
    if (command.endsWith("# on the other machine")) sandbox.env.ISTOK_DATABASE = `${sandbox.root}/other/istok.db`;
    return sandbox.runCommand(command);
  },
};
