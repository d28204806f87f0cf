import assert from "node:assert/strict";
import { TempTree } from "../../../tests/support/tree.ts";
import { findTestCommand } from "./test_command.ts";

Deno.test("the test command is that of the file's own language", () => {
  using tree = TempTree.createDirectory({
    "go.mod": "module shop\n",
    "pytest.ini": "",
    "tests/test_cart.py": "",
    "spec/cart_spec.rb": "",
  });
  assert.match(findTestCommand([], tree.root, "tests/test_cart.py"), /^pytest .*tests\/test_cart\.py$/);
  assert.equal(findTestCommand([], tree.root, "spec/cart_spec.rb"), null);
});

Deno.test("an unknown runner runs whole, unless the file uses node:test", () => {
  using tree = TempTree.createDirectory({
    "package.json": '{ "scripts": { "test": "borp" } }',
    "test/a b.test.js": "const { test } = require('node:test');",
    "test/other.test.js": "",
  });
  assert.equal(findTestCommand([], tree.root, "test/a b.test.js"), "node --test 'test/a b.test.js'");
  assert.equal(findTestCommand([], tree.root, "test/other.test.js"), "npm test");
});
