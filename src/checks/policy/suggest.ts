import { readTextIfPresent, statIfPresent } from "../../system/fs/files.ts";

export interface SuggestedCheck {
  name: string;
  argv: string[];
}

interface RepositoryRoot {
  hasAnyFile(...files: string[]): boolean;
  /** Returns an empty string if file does not exist. */
  readText(file: string): string;
}

/** Maps a check name to its command. */
type CommandsByName = Record<string, string | false | undefined>;

const SCRIPT_NAMES = ["test", "lint", "typecheck", "type-check", "check"];

const LOCK_FILES: Record<string, string[]> = {
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};

const ECOSYSTEMS: Record<string, (root: RepositoryRoot) => CommandsByName | false> = {
  deno: (root) =>
    root.hasAnyFile("deno.json", "deno.jsonc") &&
    detectDenoCommands(root.readText("deno.json") || root.readText("deno.jsonc")),
  node: detectNodeCommands,
  go: (root) => root.hasAnyFile("go.mod") && { test: "go test ./...", vet: "go vet ./..." },
  cargo: (root) =>
    root.hasAnyFile("Cargo.toml") &&
    { test: /^\[workspace\]/m.test(root.readText("Cargo.toml")) ? "cargo test --workspace" : "cargo test" },
  python: (root) => ({ test: detectPythonCommand(root) }),
  maven: (root) => root.hasAnyFile("pom.xml") && { test: root.hasAnyFile("mvnw") ? "./mvnw test" : "mvn test" },
  gradle: (root) =>
    root.hasAnyFile("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") &&
    { test: root.hasAnyFile("gradlew") ? "./gradlew test" : "gradle test" },
  ruby: (root) =>
    root.hasAnyFile("Gemfile") &&
    { test: root.hasAnyFile(".rspec") ? "bundle exec rspec" : root.hasAnyFile("Rakefile") && "bundle exec rake test" },
  php: (root) => root.hasAnyFile("phpunit.xml", "phpunit.xml.dist") && { test: "vendor/bin/phpunit" },
  elixir: (root) => root.hasAnyFile("mix.exs") && { test: "mix test" },
  swift: (root) => root.hasAnyFile("Package.swift") && { test: "swift test" },
  zig: (root) => root.hasAnyFile("build.zig") && { test: "zig build test" },
};

/** Returns uniquely named checks detected from the files in the repository root directory, test checks first. */
export function suggestChecks(directory: string): SuggestedCheck[] {
  const root: RepositoryRoot = {
    hasAnyFile: (...files) => files.some((file) => statIfPresent(`${directory}/${file}`)),
    readText: (file) => readTextIfPresent(`${directory}/${file}`) ?? "",
  };
  const checks = new Map<string, string>();
  for (const [ecosystem, detectCommands] of Object.entries(ECOSYSTEMS)) {
    for (const [name, command] of Object.entries(detectCommands(root) || {})) {
      if (command) checks.set(checks.has(name) ? `${ecosystem}-${name}` : name, command);
    }
  }
  // A task runner target usually wraps one of the commands above, so it is only a fallback.
  const fallback = !checks.has("test") && detectTaskRunnerCommand(root);
  if (fallback) checks.set("test", fallback);
  return [...checks].map(([name, command]) => ({ name, argv: command.split(" ") }))
    .sort((a, b) => Number(b.name.endsWith("test")) - Number(a.name.endsWith("test")));
}

function detectDenoCommands(config: string): CommandsByName {
  const hasTestTask = /"tasks"\s*:\s*\{(?:"(?:[^"\\]|\\.)*"|\{[^{}]*\}|[^"{}])*?"test"\s*:/.test(config);
  return { test: hasTestTask ? "deno task test" : "deno test" };
}

function detectNodeCommands(root: RepositoryRoot): CommandsByName | false {
  let manifest: { scripts?: Record<string, unknown>; packageManager?: unknown } | null;
  try {
    manifest = JSON.parse(root.readText("package.json"));
  } catch {
    return false;
  }
  const manager = detectPackageManager(root, /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(String(manifest?.packageManager))?.[0]);
  return Object.fromEntries(SCRIPT_NAMES.map((name) => {
    const script = manifest?.scripts?.[name];
    const isUsableScript = typeof script === "string" &&
      !/no tests? specified|^\s*(?:echo [^&|;]*|true|exit 0)?$/i.test(script);
    // `bun test` is Bun's own runner, not the script.
    return [
      name,
      isUsableScript && (name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`),
    ];
  }));
}

function detectPackageManager(root: RepositoryRoot, declaredManager: string | undefined): string {
  const managers = Object.keys(LOCK_FILES).filter((manager) => root.hasAnyFile(...LOCK_FILES[manager]));
  if (!declaredManager) return managers[0] ?? "npm";
  // On a mismatch, the declared tool lacks its lock file and the other one refuses the project. npm runs scripts anyway.
  return managers.length === 0 || managers.includes(declaredManager) ? declaredManager : "npm";
}

function detectPythonCommand(root: RepositoryRoot): string | undefined {
  const settings = ["pyproject.toml", "setup.cfg", "requirements.txt", "requirements-dev.txt"].map(root.readText).join(
    "\n",
  );
  const manager = ["uv", "poetry", "pdm"].find((name) => root.hasAnyFile(`${name}.lock`));
  const prefix = manager ? `${manager} run ` : "";
  const usesPytest = root.hasAnyFile("pytest.ini", "conftest.py", "tests/conftest.py") || /\bpytest\b/.test(settings);
  if (usesPytest) return `${prefix}pytest`;
  if (root.hasAnyFile("manage.py")) return `${prefix}python3 manage.py test`;
  if (root.hasAnyFile("tox.ini") && /^\[(?:tox|testenv)\b/m.test(root.readText("tox.ini"))) return "tox";
  if (root.hasAnyFile("pyproject.toml", "setup.py", "requirements.txt") && root.hasAnyFile("tests", "test")) {
    return `${prefix}pytest`;
  }
}

function detectTaskRunnerCommand(root: RepositoryRoot): string | undefined {
  for (
    const [program, files] of Object.entries({
      make: ["GNUmakefile", "Makefile", "makefile"],
      just: ["justfile", "Justfile"],
    })
  ) {
    const recipes = files.map(root.readText).join("\n");
    const target = ["test", "check"].find((name) => new RegExp(`^${name}[ \\t]*:(?!=)`, "m").test(recipes));
    if (target) return `${program} ${target}`;
  }
}
