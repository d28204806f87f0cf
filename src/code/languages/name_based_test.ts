import assert from "node:assert/strict";
import { assertCallers, assertNeighbors, buildGraph } from "../../../tests/support/graph.ts";

/** In each program, `Pool` derives from `Base`, `Pool.close` calls the inherited `reset`, and `Door` has a `close`. */
const PROGRAMS = {
  Rust: {
    "src/pool.rs": `pub trait Base { fn reset(&self) {} }
      pub struct Pool; pub struct Door;
      impl Base for Pool {}
      impl Pool { pub fn new() -> Self { Pool } pub fn close(&self) { self.reset(); } }
      impl Door { pub fn close(&self) {} }`,
    "src/main.rs": `use crate::pool::{Pool, Door};
      fn built() { let p = Pool::new(); p.close(); }
      fn typed(d: &mut Door) { d.close(); }
      fn unknown() { make().close(); }`,
  },
  Java: {
    "db/Base.java": "package db; public class Base { void reset() {} }",
    "db/Pool.java": "package db; public class Pool extends Base { public Pool() {} public void close() { reset(); } }",
    "db/Door.java": "package db; public class Door { public void close() {} }",
    "app/Main.java": `import db.Pool; class Main {
      void built() { var p = new Pool(); p.close(); }
      void typed() { door.close(); }
      Door door;
      void unknown() { make().close(); } }`,
  },
  "C++": {
    "pool.h": `namespace db { class Base { public: void reset() {} };
      class DB_EXPORT Pool : public Base { void close(); }; struct Door { void close() {} }; }`,
    "pool.cpp": `#include "pool.h"\nvoid db::Pool::close() { reset(); }`,
    "main.cpp": `#include "pool.h"
      void built() { auto p = new db::Pool(); p->close(); }
      void typed(const Door &d) { d.close(); }
      void unknown() { make().close(); }`,
  },
  "C#": {
    "Pool.cs": `namespace Db { public class Base { public void reset() {} }
      public class Pool : Base { public void close() { base.reset(); } } public class Door { public void close() {} } }`,
    "Main.cs": `class Main {
      void built() { var p = new Pool(); p.close(); }
      void typed(Door d) { d?.close(); }
      void unknown() { make().close(); } }`,
  },
  Ruby: {
    "lib/pool.rb": `class Base\n def reset; end\nend
      class Pool < Base\n def close\n reset\n end\nend
      class Door\n def close; end\nend`,
    "main.rb": `require_relative "lib/pool"
      def built\n p = Pool.new\n p.close\nend
      def typed(door)\n door.close\nend
      def unknown\n make.close\nend`,
  },
  PHP: {
    "src/Pool.php": `<?php class Base { function reset() {} }
      class Pool extends Base { function close() { $this->reset(); } } class Door { function close() {} }`,
    "main.php": `<?php use App\\Pool;
      function built() { $p = new Pool(); $p->close(); }
      function typed(Door $d) { $d?->close(); }
      function unknown() { make()->close(); }`,
  },
};

for (const [language, files] of Object.entries(PROGRAMS)) {
  Deno.test(`${language}: calls and inheritance are matched by name and report resolution "name"`, async () => {
    const graph = await buildGraph(files);
    const qualifyInMain = (name) => language === "Java" || language === "C#" ? `Main.${name}` : name;
    const { callers, unresolved } = assertCallers(graph, "Pool.close", [qualifyInMain("built")]);
    assert.deepEqual([callers[0].resolution, unresolved], ["name", 1]);
    assertCallers(graph, "Door::close", [qualifyInMain("typed")]);
    assertCallers(graph, "reset", ["Pool.close"]);
    assertNeighbors(graph, "Base", "in", language === "Rust" ? "implements" : "extends", [
      { "C++": "db.Pool" }[language] ?? "Pool",
    ]);
    if (language !== "C#") assert.equal(graph.listImports(Object.keys(files).at(-1)).length, 1);
  });
}

Deno.test("C: a call resolves to the included header's source file, never to another file's static", async () => {
  const graph = await buildGraph({
    "a/list.h": "int *grow(void);",
    "a/list.c": "static void check(void) {}\nint *grow(void) { check(); }",
    "b/tree.c": "static void check(void) {}\nint *grow(void) { check(); }",
    "main.c": `#include "a/list.h"\nint main(void) { grow(); check(); }`,
  });
  assertCallers(graph, "a/list.c:grow", ["main"]);
  assertCallers(graph, "b/tree.c:grow", []);
  assert.equal(assertCallers(graph, "a/list.c:check", ["grow"]).unresolved, 1);
});

Deno.test("Rust: same-name functions are resolved by module, including inside a macro", async () => {
  const graph = await buildGraph({
    "src/a/mod.rs": "pub fn parse() {}",
    "src/b.rs": "pub fn parse() {}\nmod tests { fn checks() { assert!(parse()); } }",
    "src/main.rs":
      "use crate::a::parse;\nfn imported() { parse(); }\nfn qualified() { b::parse(); }\nfn far() { json::parse(); Url::parse(); }",
  });
  assert.equal(assertCallers(graph, "a::parse", ["imported"]).external, 1);
  assertCallers(graph, "b::parse", ["qualified", "tests.checks"]);
});
