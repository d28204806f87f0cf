import assert from "node:assert/strict";
import * as fc from "fast-check";
import { FileList } from "./file_list.ts";

Deno.test("a file list equals a sorted map after any sequence of changes", () => {
  const allPaths = ["a", "a.txt", "a/b", "b", "c/d", "é"];
  const changes = fc.array(fc.tuple(fc.constantFrom(...allPaths), fc.option(fc.integer({ min: 1, max: 4 }))));
  const property = fc.property(fc.array(changes), (steps) => {
    const expected = new Map();
    let list = FileList.EMPTY;
    for (const step of steps) {
      const files = new Map(
        step.map((
          [path, id],
        ) => [path, id && { path, contentId: id, language: undefined, size: 2 * id, lines: 3 * id }]),
      );
      for (const [path, file] of files) file ? expected.set(path, file) : expected.delete(path);
      list = list.apply(files);
      // A list that is loaded from its columns has no objects yet.
      const loaded = new FileList(list.paths, list.columns);
      assert.deepEqual(list.paths, [...expected.keys()].sort());
      assert.deepEqual(allPaths.map((path) => loaded.get(path)), allPaths.map((path) => expected.get(path)));
      assert.deepEqual(
        loaded.findIndexesByContent([3, 1, 9]).map((fileIndex) => list.paths[fileIndex]),
        list.paths.filter((path) => expected.get(path).contentId % 2 === 1),
      );
    }
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});
