import { getHomeDirectory } from "../../base/data_paths.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "Name the home directory, so that paths can start with ~",
  input: {},
  run: () => ({ home: getHomeDirectory() }),
});
