import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { statIfPresent } from "../../src/system/fs/files.ts";
import { renderReferences } from "../../tasks/docs/references.ts";
import { ROOT } from "../../tasks/support/project.ts";
import { PAGES, readTokens, toAnchor } from "./pages.ts";

Deno.test("the generated references are current", async () => {
  for (const [path, text] of Object.entries(await renderReferences())) {
    assert.equal(Deno.readTextFileSync(join(ROOT, path)), text, `Run "deno task docs" to update ${path}`);
  }
});

Deno.test("every link in the docs resolves to a file and a heading, and the README links every page", () => {
  for (const page of PAGES) {
    for (
      const { href } of [...readTokens(page, "link"), ...readTokens(page, "image")].filter(({ href }) =>
        !href.includes(":")
      )
    ) {
      const [file, anchor] = href.split("#");
      const target = file ? join(dirname(page), file) : page;
      assert.ok(statIfPresent(join(ROOT, target)), `${page} links to ${href}`);
      const slugs = anchor && readTokens(target, "heading").map(toAnchor);
      assert.ok(!anchor || slugs.includes(anchor), `${page} links to ${href}`);
    }
  }
  const linked = readTokens("README.md", "link").map(({ href }) => href);
  assert.deepEqual(PAGES.slice(1).filter((page) => !linked.includes(page)), []);
});

Deno.test("every source path and `deno task` that the docs name exists", () => {
  const { tasks } = JSON.parse(Deno.readTextFileSync(join(ROOT, "deno.json")));
  for (const page of PAGES) {
    for (const { text } of readTokens(page, "codespan", "code")) {
      for (const [, name] of text.matchAll(/\bdeno task ([a-z:]+)/g)) assert.ok(tasks[name], `${page}: ${text}`);
      // src/billing and the files directly in src/ belong to the examples' repository.
      const isSourcePath = /^(src\/(?!billing)\w+|tasks|tests|ui)\/[\w./]*$/.test(text);
      assert.ok(!isSourcePath || statIfPresent(join(ROOT, text)), `${page} names ${text}`);
    }
  }
});
