import assert from "node:assert/strict";
import { assertCallers, assertNeighbors, buildGraph, parseDefinitions } from "../../../tests/support/graph.ts";

Deno.test("Rust: a foreign or private function of the same name gets no edge, and an alias is followed", async () => {
  const graph = await buildGraph({
    "app/src/fs.rs": "pub fn read() {}\npub fn wipe() {}\npub struct Text; impl Text { pub fn trim(&self) {} }",
    "app/src/loader.rs": `use std::fs;\nfn load() { fs::read("a").unwrap(); std::fs::read("b"); }`,
    "app/src/remote.rs": "use tokio::fs::{self, read};\nfn fetch() { fs::read(); read(); tokio::fs::read(); }",
    "app/src/port.rs": "fn port(text: &str) { text.parse().unwrap(); text.trim(); make().trim(); parse(); }",
    "app/src/start.rs": "use crate::fs::{self, wipe as clean};\nfn start() { clean(); fs::read(); }",
    "lint/src/main.rs": `fn parse(s: &str) {}\nfn main() { parse("x"); }`,
  });
  assertCallers(graph, "parse", ["main"]);
  assertCallers(graph, "read", ["start"]);
  assertCallers(graph, "wipe", ["start"]);
  assert.equal(assertCallers(graph, "trim", []).unresolved, 1);
  assert.deepEqual(graph.listImports("app/src/remote.rs"), []);
});

Deno.test("Java, PHP and C++: a foreign type does not resolve to a project type of the same name", async () => {
  const graph = await buildGraph({
    "app/util/List.java": "package app.util; public class List { public void clear() {} }",
    "A.java": "import java.util.List; class A { void foreign(List it) { it.clear(); } }",
    "B.java": "import app.util.List; class B { void own(List it) { it.clear(); } }",
    "Client.php": "<?php namespace App; class Client { function send() {} }",
    "a.php": "<?php use Vendor\\Client; function foreign(Client $it) { $it->send(); }",
    "b.php": "<?php use App\\{Client}; function own(Client $it) { $it->send(); }",
    "a.cpp": `struct queue { void pop() {} };
      void foreign(std::queue<int> it) { it.pop(); }\nvoid own(queue it) { it.pop(); }`,
  });
  assertCallers(graph, "clear", ["B.own"]);
  assertCallers(graph, "send", ["own"]);
  assertCallers(graph, "pop", ["own"]);
});

Deno.test("functions of one name in separate blocks or objects are separate symbols", async () => {
  const graph = await buildGraph({
    "a.js": `function setUp() {}
describe("a", () => { function setUp() { left(); } function first() { setUp(); } });
describe("b", () => { function setUp() { right(); } function second() { setUp(); } });
function third() { setUp(); }
function left() { use({ run() {} });
  use({ run() {} }); }
function right() {}`,
  });
  const { candidates } = assertCallers(graph, "setUp", ["first", "second", "third"]);
  assert.deepEqual(candidates.map(({ address }) => address), ["a.js:1", "a.js:2", "a.js:3"]);
  assertCallers(graph, "a.js:1", ["third"]);
  assertCallers(graph, "a.js:2", ["first"]);
  assertNeighbors(graph, "a.js:3", "out", "calls", ["right"]);
  assert.equal(assertCallers(graph, "run", []).candidate_count, 2);
});

for (const extension of ["java", "cs", "cpp"]) {
  Deno.test(`${extension}: overloads are separate symbols, selected by argument count`, async () => {
    const path = `A.${extension}`;
    const graph = await buildGraph({
      [path]: `class A {
        void add(int a) {}
        void add(int a, int b) {}
        void one() { add(1); }
        void two() { add(1, /* second */ 2); } };`,
    });
    assert.equal(assertCallers(graph, "add", ["A.one", "A.two"]).candidate_count, 2);
    assertCallers(graph, `${path}:2`, ["A.one"]);
    assertCallers(graph, `${path}:3`, ["A.two"]);
  });
}

Deno.test("Python: a property's accessors are one symbol", async () => {
  const graph = await buildGraph({
    "a.py": "class A:\n  @property\n  def size(self): pass\n  @size.setter\n  def size(self, value): pass",
  });
  assert.equal(assertCallers(graph, "size", []).candidate_count, 1);
});

Deno.test("C: attribute macros are not taken for a function's name", async () => {
  const headers = [
    "void __sched run(void)",
    "asmlinkage __visible void __sched notrace run(void)",
    "struct page * __init run(int a)",
    "__must_check ssize_t run(char __user *buffer)",
    "u32 __init\nrun(void)",
    "void __printf(1, 2) run(const char *format, ...)",
    "API_EXPORT BOOL WINAPI run(void)",
    "unsigned long run(void)\n\t__releases(lock)",
  ];
  for (const path of ["a.c", "a.h"]) {
    for (const header of headers) {
      const definitions = await parseDefinitions(path, `${header}\n{\n}`);
      assert.deepEqual(definitions.map((it) => it.replace(/ \S+$/, "")), ["+function run"], header);
    }
  }
});
