/** `deno task install [DIRECTORY]`: builds Istok and installs it in DIRECTORY, by default `~/.local/bin`. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { buildExecutable } from "./build/executable.ts";
import { replaceFile } from "./support/files.ts";

const installDirectory = resolve(Deno.env.get("INIT_CWD") ?? ".", Deno.args[0] ?? join(homedir(), ".local/bin"));
const installedPath = join(installDirectory, "istok");
const builtPath = await buildExecutable();
await replaceFile(installedPath, (tempPath) => Deno.copyFileSync(builtPath, tempPath));
console.log(`Installed ${installedPath}`);

if (!Deno.env.get("PATH")?.split(":").some((entry) => resolve(entry) === installDirectory)) {
  console.log(
    `That directory is not on your PATH. Add this to your shell's profile:\n  export PATH="${installDirectory}:$PATH"`,
  );
}
