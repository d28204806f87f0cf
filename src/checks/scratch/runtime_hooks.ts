import { readTextIfPresent } from "../../system/fs/files.ts";
import type { Redirection } from "./redirection.ts";
import { removeTree } from "./removal.ts";

const LOG_NAME = "modules.log";

/** Logs the modules that Node loads from outside the scratch checkout. */
const NODE_HOOK = String.raw`
const seen = new Set();
function log(path) {
  if (seen.has(path) || path.startsWith(SETTINGS.ownDirectory)) return;
  seen.add(path);
  try {
    appendFileSync(SETTINGS.logPath, path + "\n");
  } catch {}
}
const { appendFileSync } = require("node:fs");
const { fileURLToPath } = require("node:url");
const { registerHooks } = require("node:module");
registerHooks?.({
  resolve(specifier, context, resolveNext) {
    const result = resolveNext(specifier, context);
    if (result.url.startsWith("file:///")) log(fileURLToPath(result.url));
    return result;
  },
});
process.on("exit", () => Object.keys(require.cache).forEach(log));
`;

/** Redirects the editable installs of an interpreter that is not mirrored, and logs modules like NODE_HOOK. */
const PYTHON_HOOK = String.raw`
import atexit, os, sys

def redirect(path):
    for source, target in SETTINGS["mappings"]:
        if (path + "/").startswith(source + "/"):
            return target + path[len(source):]
    return path

def log_modules():
    try:
        paths = [object.__getattribute__(module, "__dict__").get("__file__") for module in list(sys.modules.values()) if isinstance(module, type(sys))]
        with open(SETTINGS["logPath"], "a") as log:
            log.write("".join(path + "\n" for path in paths if isinstance(path, str) and not path.startswith(SETTINGS["ownDirectory"])))
    except Exception:
        pass

sys.path[:] = [redirect(path) for path in sys.path if path != os.path.dirname(__file__)]
for name, finder in list(sys.modules.items()):
    if name.startswith("__editable__"):
        for package, path in getattr(finder, "MAPPING", {}).items():
            finder.MAPPING[package] = redirect(path)
        for paths in getattr(finder, "NAMESPACES", {}).values():
            paths[:] = map(redirect, paths)
atexit.register(log_modules)

# Run the module that this one shadows.
own_module = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = own_module
`;

/** The start-up code that Node and Python run in a scratch checkout. */
export class RuntimeHooks {
  readonly #directory: string;

  constructor(readonly slotDirectory: string) {
    this.#directory = `${slotDirectory}/hooks`;
  }

  /** Writes the hooks, and returns the variables that activate them on top of `env`. */
  install(redirection: Redirection, env: Record<string, string>): Record<string, string> {
    const settings = JSON.stringify({
      ownDirectory: `${this.slotDirectory}/`,
      logPath: `${this.#directory}/${LOG_NAME}`,
      mappings: redirection.mappings,
    });
    const nodeHookPath = `${this.#directory}/hook.cjs`;
    const files = [
      [nodeHookPath, `const SETTINGS = ${settings};${NODE_HOOK}`],
      [`${this.#directory}/sitecustomize.py`, `SETTINGS = ${settings}${PYTHON_HOOK}`],
    ];
    if (files.some(([path, text]) => readTextIfPresent(path) !== text)) {
      removeTree(`${this.#directory}/__pycache__`);
      Deno.mkdirSync(this.#directory, { recursive: true });
      for (const [path, text] of files) Deno.writeTextFileSync(path, text);
    }
    return {
      NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} --require "${nodeHookPath.replace(/["\\]/g, "\\$&")}"`.trim(),
      PYTHONPATH: [this.#directory, env.PYTHONPATH].filter(Boolean).join(":"),
    };
  }

  /** Returns the paths of the modules that were loaded from outside the scratch checkout since `reset`. */
  readExternalModules(): Set<string> {
    return new Set(readTextIfPresent(`${this.#directory}/${LOG_NAME}`)?.split("\n").filter(Boolean));
  }

  reset(): void {
    removeTree(`${this.#directory}/${LOG_NAME}`);
  }
}
