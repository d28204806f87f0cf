/** Type-checks the source. Tests have no type annotations and are excluded. */
import { listSourceFiles } from "./support/files.ts";

const files = ["main.ts", ...["src", "ui", "tasks"].flatMap(listSourceFiles)];
const { code } = await new Deno.Command(Deno.execPath(), { args: ["check", "--quiet", ...files] }).spawn().status;
Deno.exitCode = code;
