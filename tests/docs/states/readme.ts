import project from "./project.ts";
import webUi from "./web_ui.ts";

export default {
  parent: "repository",
  covers: ["README.md"],
  run: (sandbox, command) => (command.startsWith("istok ui") ? webUi : project).run(sandbox, command),
};
