import { join } from "node:path";
import { renderReferences } from "./docs/references.ts";
import { ROOT } from "./support/project.ts";

for (const [path, text] of Object.entries(await renderReferences())) {
  Deno.writeTextFileSync(join(ROOT, path), text);
  console.log(`Wrote ${path}`);
}
