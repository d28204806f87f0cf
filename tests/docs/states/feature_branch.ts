/** A branch with one commit that main lacks. */
export default {
  parent: "repository",
  covers: ["ci --base"],
  setup(sandbox) {
    sandbox.git(["switch", "-q", "-c", "feature"]);
    sandbox.write({ "src/edit.ts": "export const isEdited = true;\n" });
    sandbox.commit("Edit");
  },
};
