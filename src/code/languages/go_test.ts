import assert from "node:assert/strict";
import { assertCallers, assertNeighbors, buildGraph, parseDefinitions } from "../../../tests/support/graph.ts";

const GO_MOD = { "go.mod": "// The shop.\nmodule example.com/shop\n\nreplace example.com/kit => ./third/kit\n" };

Deno.test("Go: the outline lists definitions with their kind, visibility and line range", async () => {
  const text = `package a
    const Limit, floor = 1, 0
    type Pool[T any] struct { Size int }
    type Closer interface { Close() error }
    func (p *Pool[T]) drain() {
      var local = 1
    }
`;
  assert.deepEqual(await parseDefinitions("a.go", text), [
    "+constant Limit 2-2",
    "constant floor 2-2",
    "+struct Pool 3-3",
    "+field Pool.Size 3-3",
    "+interface Closer 4-4",
    "+method Closer.Close 4-4",
    "method drain 5-7",
  ]);
});

Deno.test("Go: packages are found through go.mod and named by their package clause", async () => {
  const graph = await buildGraph({
    ...GO_MOD,
    "go-text/a_linux.go": "package text\nfunc Tidy() {}",
    "go-text/a_other.go": "package text\nfunc Tidy() {}",
    "go-text/b.go": "package text\nfunc samePackage() { Tidy() }",
    "go-text/b_test.go": `package text_test\nimport . "example.com/shop/go-text"\nfunc dotted() { Tidy() }`,
    "other/text/a.go": "package text\nfunc Tidy() {}\nfunc elsewhere() { Tidy() }",
    "third/kit/kit.go": "package kit\nfunc Map[T any](x T) {}",
    "main.go": `package main
      import ( "example.com/shop/go-text"; words "example.com/shop/go-text"; "example.com/kit"; far "far.org/text" )
      func plain() { text.Tidy() }
      func aliased() { words.Tidy() }
      func shadowing() {
        text := text.Tidy()
        text.Tidy()
      }
      func foreign() { far.Tidy() }
      func generic() { kit.Map[int](1) }`,
  });
  const result = assertCallers(graph, "go-text:Tidy", ["samePackage", "dotted", "plain", "aliased", "shadowing"]);
  assert.deepEqual([result.ambiguous, result.unresolved, result.external], [false, 1, 1]);
  assertCallers(graph, "other/text/a.go:Tidy", ["elsewhere"]);
  assertCallers(graph, "kit.Map", ["generic"]);
});

Deno.test("Go: method calls resolve through receivers, embedding and interfaces", async () => {
  const graph = await buildGraph({
    ...GO_MOD,
    "db/types.go": `package db
      type Pool struct{}
      type Pools []*Pool
      type Door struct{}
      type Option int
      func Open() (error, *Pool) { return nil, nil }`,
    "db/methods.go": `package db
      func (p *Pool) Close(a, b Option) error { return nil }
      func (p *Pool) Reset() { p.Close(1, 2) }
      func (d Door) Close() {}`,
    "main.go": `package main
      import "example.com/shop/db"
      type Closer interface { Close(db.Option, db.Option) error }
      type Resetter interface { Closer; Reset() }
      type Shop struct { *db.Pool; door db.Door }
      func (s *Shop) promoted() { s.Close(1, 2) }
      func (s *Shop) field() { s.door.Close() }
      func second() { _, pool := db.Open(); pool.Close(1, 2) }
      func literal() { pool := &db.Pool{}; defer pool.Close(1, 2) }
      func ranged(pools db.Pools) { for _, pool := range pools { pool.Close(1, 2) } }
      func switched(x any) { switch v := x.(type) { case db.Door: v.Close(); case *db.Pool: v.Reset() } }
      func closure() { get := func() *db.Door { return nil }; get().Close() }
      func dispatched(r Resetter) { r.Close(1, 2) }`,
  });
  assertCallers(graph, "(*Pool).Close", ["Pool.Reset", "Shop.promoted", "second", "literal", "ranged", "dispatched"]);
  assert.equal(assertCallers(graph, "db.Door.Close", ["Shop.field", "switched"]).unresolved, 1);
  assertNeighbors(graph, "Closer", "in", "implements", ["Pool", "Shop"]);
  assertNeighbors(graph, "Pool", "out", "implements", ["Closer", "Resetter"]);
  assertNeighbors(graph, "Door", "out", "implements", []);
  assertNeighbors(graph, "Closer.Close", "in", "overrides", ["Pool.Close"]);
});
