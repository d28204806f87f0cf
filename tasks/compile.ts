/** Compiles the release binary. `deno compile` downloads `denort` for the target, unless DENORT_BIN is set. */
import { RUNTIME_FLAGS, stageApp, STAGED_ENTRY, STAGING_DIRECTORY } from "./build/stage.ts";
import { getBinaryPath, parseTargetFlag } from "./release/target.ts";
import { runDeno } from "./support/project.ts";

const target = parseTargetFlag();
const output = getBinaryPath(target);
await stageApp();
const flags = [
  ...RUNTIME_FLAGS,
  "--no-check",
  // A compiled binary would run the bytecode in a file of the shared temporary directory, which any user can create.
  "--no-code-cache",
  // Embeds the workers as modules, and the UI and the grammars as files.
  "--include=.",
  `--target=${target}`,
  `--output=${output}`,
];
await runDeno(["compile", ...flags, STAGED_ENTRY], { cwd: STAGING_DIRECTORY, stderr: "inherit" });
console.log(`Compiled ${output}`);
