import { assertCallers, assertNeighbors, buildGraph } from "../../../tests/support/graph.ts";

/** In each program, `user` passes `Pool.close` as a value. `Door` also has a `close`. */
const METHOD_REFERENCES = {
  "a.java": `class Pool { void close() {} } class Door { void close() {} }
    class Main { void user() { each(Pool::close); } }`,
  "a.cs": `class Pool { void close() {} } class Door { void close() {} }
    class Main { void user(Pool it) { Each(it.close); } }`,
  "a.rs": `struct Pool; struct Door; impl Pool { fn close(&self) {} } impl Door { fn close(&self) {} }
    fn user() { each(Pool::close); }`,
  "a.cpp": `struct Pool { void close() {} }; struct Door { void close() {} };
    void user() { each(&Pool::close); }`,
  "a.php": `<?php class Pool { function close() {} } class Door { function close() {} }
    function user(Pool $it) { each([$it, 'close']); }`,
  "a.rb": `class Pool\n def close; end\nend\nclass Door\n def close; end\nend
    def user\n it = Pool.new\n each(it.method(:close))\nend`,
  "a.ts": `class Pool { close() {} } class Door { close() {} }\nfunction user(it: Pool) { each(it.close.bind(it)); }`,
  "a.py": "class Pool:\n def close(s): pass\nclass Door:\n def close(s): pass\ndef user(it: Pool): each(it.close)",
  "a.go": `package a\ntype Pool struct{}\ntype Door struct{}\nfunc (Pool) close() {}\nfunc (Door) close() {}
    func user(it Pool) { each(it.close) }`,
};

/** In each program, `a` and `b` call `Pool.close` through a nullable type or an alias. `Door` also has a `close`. */
const INDIRECT_RECEIVERS = {
  "a.java": `class Pool { void close() {} } class Door { void close() {} }
    class Main { void a(Optional<Pool> it) { it.get().close(); } void b(@Nullable Pool it) { it.close(); } }`,
  "a.cs": `using P = Db.Pool; class Pool { void close() {} } class Door { void close() {} }
    class Main { void a(Pool? it) { it!.close(); } void b(P it) { it.close(); } }`,
  "a.rs": `struct Pool; struct Door; impl Pool { fn close(&self) {} } impl Door { fn close(&self) {} } type P = Pool;
    fn a(it: Option<Box<Pool>>) { if let Some(it) = it.as_ref() { it.close(); } }\nfn b(it: &P) { it.close(); }`,
  "a.cpp": `struct Pool { void close() {} }; struct Door { void close() {} }; using P = Pool;
    void a(std::unique_ptr<Pool> it) { it->close(); }\nvoid b(P it) { it.close(); }`,
  "a.php": `<?php use Db\\Pool as P; class Pool { function close() {} } class Door { function close() {} }
    function a(Pool|null $it) { $it?->close(); }\nfunction b(?P $it) { $it->close(); }`,
  "a.ts": `class Pool { close() {} } class Door { close() {} } type P = Pool | null;
    function a(it: Pool | null | undefined) { it?.close(); }\nfunction b(it: P) { it!.close(); }`,
  "a.py": `class Pool:\n def close(s): pass\nclass Door:\n def close(s): pass\nP = Pool
def a(it: "Pool | None"): it.close()\ndef b(it: Optional[P]): it.close()`,
};

const qualifyInMain = (path, name) => /\.(?:java|cs)$/.test(path) ? `Main.${name}` : name;

for (const [path, text] of Object.entries(METHOD_REFERENCES)) {
  Deno.test(`${path}: a method that is passed as a value is a reference`, async () => {
    const graph = await buildGraph({ [path]: text });
    assertNeighbors(graph, "Pool.close", "in", "references", [qualifyInMain(path, "user")]);
    assertNeighbors(graph, "Door.close", "in", "references", []);
  });
}

for (const [path, text] of Object.entries(INDIRECT_RECEIVERS)) {
  Deno.test(`${path}: a call resolves through a nullable type or an alias`, async () => {
    const graph = await buildGraph({ [path]: text });
    assertCallers(graph, "Pool.close", ["a", "b"].map((name) => qualifyInMain(path, name)));
    assertCallers(graph, "Door.close", []);
  });
}

Deno.test("C and Rust: a callback is a reference, and a variable of the same name is not", async () => {
  const graph = await buildGraph({
    "a.c": `void handle(void) {}\nvoid passed(void) { on(handle); }
      void stored(void) { struct ops it = { .run = handle }; }\nvoid shadowed(int handle) { on(handle); }`,
    "a.rs": "fn handle() {}\nfn passed() { on(handle); }\nfn shadowed() { each(|handle| on(handle)); }",
  });
  assertNeighbors(graph, "a.c:handle", "in", "references", ["passed", "stored"]);
  assertNeighbors(graph, "a.rs:handle", "in", "references", ["passed"]);
});

Deno.test("a call on a call's result resolves through the declared return type", async () => {
  const programs = {
    "a.java": "class Pool { void close() {} } class Door { void close() {} }\n" +
      "class Main { Pool open() {} void user() { open().close(); } }",
    "a.rs": `struct Pool; struct Door; impl Door { fn close(&self) {} }
      impl Pool { fn open() -> Self {} fn close(&self) {} }\nfn user() { Pool::open().close(); }`,
    "a.php":
      `<?php class Pool { static function open(): static {} function close() {} } class Door { function close() {} }
      function user() { Pool::open()->close(); }`,
    "a.kt": "class Pool {\n fun close() {}\n}\nclass Door {\n fun close() {}\n}\n" +
      "fun connect(): Pool? = null\nfun user() {\n connect()?.close()\n}\n",
  };
  for (const [path, text] of Object.entries(programs)) {
    assertCallers(await buildGraph({ [path]: text }), "Pool.close", [qualifyInMain(path, "user")]);
  }
});
