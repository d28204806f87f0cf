import assert from "node:assert/strict";
import { createGlobMatcher } from "./globs.ts";

const PATHS = ["a.md", "docs/a.md", "src/docs/b.ts", "src/.env.ts", "app/(shop)/[id]/page.tsx", "app/shop/cart.tsx"];

Deno.test("globs match paths as in an ignore file", () => {
  for (
    const [globs, expected] of [
      [[], []],
      [["*.md"], ["a.md", "docs/a.md"]],
      [["docs/"], ["docs/a.md", "src/docs/b.ts"]],
      [["/docs", "./a.md"], ["a.md", "docs/a.md"]],
      [["src/*.ts"], ["src/.env.ts"]],
      [["doc", "!*.md"], []],
      [["app/(shop)/[id]"], ["app/(shop)/[id]/page.tsx"]],
      [["app/(shop)/**/*.tsx"], ["app/(shop)/[id]/page.tsx"]],
    ]
  ) assert.deepEqual(PATHS.filter(createGlobMatcher(globs)), expected, globs.join());
});
