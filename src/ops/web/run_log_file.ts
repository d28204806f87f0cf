import { PLAIN_STYLE, renderResult } from "../../views/style.ts";
import { defineWebRead } from "../framework/web_read.ts";
import runLog from "../run/log.ts";

export default defineWebRead({
  summary: "Return what `run log` prints into a pipe",
  input: runLog.input,
  async run(input, context) {
    const text = renderResult(runLog, await runLog.run(input, context), { ...PLAIN_STYLE, hint: () => "" }, input);
    return { text: text && `${text}\n` };
  },
});
