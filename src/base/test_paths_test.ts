import assert from "node:assert/strict";
import { isTestPath } from "./test_paths.ts";

Deno.test("test paths are recognized by each language's convention", () => {
  const paths = `fs/sync_test.go src/a.test.tsx src/a.spec.js src/__tests__/a.js pkg/test_a.py app/tests.py conftest.py
    tests/cli.rs src/test/java/A.java src/UserTest.java App.Tests/A.cs spec/models/user_spec.rb lib/a_unittest.cc
    app/src/androidTest/A.kt AppUITests/A.swift pkg/testdata/in.txt`;
  assert.deepEqual(paths.split(/\s+/).filter((path) => !isTestPath(path)), []);
});

Deno.test("paths that only contain test or spec as a substring are not test paths", () => {
  const paths = `src/latest.ts src/contest.py attest/main.go src/spec/base.ts docs/spec/api.md src/Latest.java
    src/test_paths.ts src/testimonial.js protests/a.js api.spec.yaml`;
  assert.deepEqual(paths.split(/\s+/).filter(isTestPath), []);
});
