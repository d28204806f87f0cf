import { defineOperation, type Fields, type InputOf, type Operation } from "./operation.ts";

/** Defines a read operation that only the web UI uses, and that therefore has no text view. */
export function defineWebRead<Shape extends Fields, Result>(
  operation: Pick<Operation<Shape, Result, InputOf<Shape>>, "summary" | "input" | "run">,
): Operation<Shape, Result, InputOf<Shape>> {
  return defineOperation({ ...operation, effect: "read", frontEnds: ["http"], examples: [], view: () => "" });
}
