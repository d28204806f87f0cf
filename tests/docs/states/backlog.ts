/** The project has a required check, so its tasks can be dispatched. */
export default {
  parent: "project",
  covers: ["dispatch", "docs/dispatch.md"],
  setup: (sandbox) => sandbox.runJson("check add lint -- npm run lint"),
};
