import { type KnownSecrets, registerSecretSource } from "../../text/secrets/registry.ts";
import { analyzeFiles } from "./analysis.ts";
import type { Job } from "./jobs.ts";

/** The first request has the main thread's secrets, so that a file is masked alike on every thread. */
export type WorkerRequest = KnownSecrets | { root: string; jobs: Job[] };

const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;
let previous = Promise.resolve();

// Responses are sent in request order.
scope.onmessage = ({ data }: MessageEvent<WorkerRequest>): void => {
  if ("values" in data) return registerSecretSource("main thread", () => data);
  previous = previous.then(async () => {
    const analyses = await analyzeFiles(data.root, data.jobs);
    scope.postMessage(analyses, analyses.flatMap((analysis) => analysis?.text?.termSequence.buffer ?? []));
  });
};
