import type { ModelStep } from "./scripted_model.ts";

export const SOURCE_STEP: ModelStep = { kind: "write", path: "lib/value_1.sh", content: "get_value() { echo 1; }\n" };
export const TEST_STEP: ModelStep = {
  kind: "write",
  path: "tests/value_1_test.sh",
  content: '. ./lib/value_1.sh\n[ "$(get_value)" = 1 ]\n',
};
const DONE_STEP: ModelStep = { kind: "istok", tool: "task_done", input: { task_id: "1", note: "Added value 1" } };

/** The first attempt omits the test, and the second adds it. Both call task_done. */
export function selectDispatchStep(body: string, resultCount: number): Promise<ModelStep> {
  const checkout = /Run \w+ in (\/[^\s\\"]+)/.exec(body)?.[1];
  const steps = [body.includes("The previous attempt did not finish") ? TEST_STEP : SOURCE_STEP, DONE_STEP];
  const step = (checkout && steps[resultCount]) || { kind: "text" };
  return Promise.resolve(step.kind === "write" ? { ...step, path: `${checkout}/${step.path}` } : step);
}
