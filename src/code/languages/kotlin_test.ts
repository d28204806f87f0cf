import assert from "node:assert/strict";
import { assertCallers, assertNeighbors, buildGraph, parseDefinitions } from "../../../tests/support/graph.ts";

const POOL = `package db
interface Closer {
  fun close()
}
open class Base {
  fun reset() {}
}
class Pool : Base(), Closer {
  override fun close() {
    reset()
  }
  companion object {
    fun create() = Pool()
  }
}
private fun Pool.drain() {
  close()
}
typealias Shared = Pool
`;

Deno.test("Kotlin: classes, interfaces, extension functions and aliases are definitions", async () => {
  assert.deepEqual(await parseDefinitions("Pool.kt", POOL), [
    "+interface Closer 2-4",
    "+method Closer.close 3-3",
    "+class Base 5-7",
    "+method Base.reset 6-6",
    "+class Pool 8-15",
    "+method Pool.close 9-11",
    "+method Pool.create 13-13",
    "method drain 16-18",
    "+type Shared 19-19",
  ]);
});

Deno.test("Kotlin: calls resolve through nullable types, aliases and references, and to and from Java", async () => {
  const graph = await buildGraph({
    "db/Pool.kt": POOL,
    "db/Door.java": "package db; class Door { void close() {} void fromJava(Pool it) { it.close(); } }",
    "app/Main.kt": `package app
import db.Pool as P
import db.Door
import db.Shared
fun nullable(it: P?) {
  it?.close()
}
fun aliased(it: Shared?) {
  it!!.close()
}
fun built() {
  val it = Door()
  it.close()
  P.create()
}
fun passed() {
  each(P::close, ::built)
}
fun retry(count: Int) {}
fun retry(count: Int = 1, block: () -> Unit) {}
fun trailing() {
  retry(1) { }
}
`,
  });
  assertCallers(graph, "Pool.close", ["Door.fromJava", "Pool.drain", "aliased", "nullable"]);
  assertCallers(graph, "Door.close", ["built"]);
  assertCallers(graph, "reset", ["Pool.close"]);
  assertCallers(graph, "create", ["built"]);
  assertCallers(graph, "app/Main.kt:19", []);
  assertCallers(graph, "app/Main.kt:20", ["trailing"]);
  assertNeighbors(graph, "Pool.close", "in", "references", ["passed"]);
  assertNeighbors(graph, "built", "in", "references", ["passed"]);
  assertNeighbors(graph, "Closer", "in", "implements", ["Pool"]);
});
