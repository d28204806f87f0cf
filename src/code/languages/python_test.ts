import assert from "node:assert/strict";
import { assertCallers, assertNeighbors, buildGraph, parseDefinitions } from "../../../tests/support/graph.ts";

Deno.test("Python: definitions include their decorators", async () => {
  const text = `LIMIT = 1
LIMIT = 2
@register
class Pool:
    size: int = 0
    def _drain(self):
        def step(): pass
        local = 1
async def größe(): pass
`;
  assert.deepEqual(await parseDefinitions("a.py", text), [
    "+constant LIMIT 1-1",
    "+class Pool 3-8",
    "+field Pool.size 5-5",
    "method Pool._drain 6-8",
    "function Pool._drain.step 7-7",
    "+function größe 9-9",
  ]);
});

Deno.test("Python: callers resolve through every import form in a src layout", async () => {
  const graph = await buildGraph({
    "src/shop/__init__.py": "from .util.text import tidy as clean\nfrom . import util\nfrom .stars import *",
    "src/shop/stars.py": "from shop import *\nfrom .util.text import *",
    "src/shop/util/__init__.py": "",
    "src/shop/util/text.py": "def tidy(): pass",
    "src/shop/util/near.py": `from . import text
from ..util.text import tidy as t
def sibling(): text.tidy()
def parent(): t()`,
    "src/shop/loose/part.py": "from shop.util.text import tidy",
    "tests/test_all.py": `import shop.util.text, shop.util.text as words
from shop import clean
from shop.loose import part
try:
    from shop import tidy
except ImportError:
    tidy = None
def dotted(): shop.util.text.tidy()
def aliased(): words.tidy()
def renamed(): clean()
def starred(): tidy()
def namespace(): part.tidy()
def inside():
    from shop.util import text
    text.tidy()
@clean
def decorated(): pass`,
  });
  const callers = ["sibling", "parent", "dotted", "aliased", "renamed", "starred", "namespace", "inside", "decorated"];
  assert.equal(assertCallers(graph, "shop.util.text.tidy", callers).unresolved, 0);
  assert.deepEqual(graph.listImports("src/shop/util/near.py"), ["src/shop/util/__init__.py", "src/shop/util/text.py"]);
});

Deno.test("Python: imports exclude implicit relative modules and names outside __all__", async () => {
  const graph = await buildGraph({
    "pkg/__init__.py": "",
    "pkg/json.py": "__all__ = ['loads']\ndef loads(): pass\ndef dumps(): pass",
    "pkg/a.py": "import json\ndef standard(): json.loads()",
    "pkg/b.py": "from .json import *\ndef own(): loads(); dumps()",
    "scripts/helper.py": "def assist(): pass",
    "scripts/run.py": "import helper\ndef main(): helper.assist()",
  });
  assert.equal(assertCallers(graph, "loads", ["own"]).external, 1);
  assert.equal(assertCallers(graph, "dumps", []).unresolved, 1);
  assertCallers(graph, "assist", ["main"]);
});

Deno.test("Python: names resolve by lexical scope", async () => {
  const graph = await buildGraph({
    "a.py": `def run(): pass
def parameter(run): run()
def default(run=run()): pass
def assigned_later():
    run()
    run = 1
def comprehension(jobs): return [run() for run in jobs]
def after_comprehension(jobs):
    [run for run in jobs]
    run()
def declared_global():
    global run
    run = run()
class Job:
    def run(self): pass
    def method(self): run()`,
  });
  assertCallers(graph, "run", ["default", "after_comprehension", "declared_global", "Job.method"]);
});

Deno.test("Python: method calls resolve through self, super, cls, attributes and annotations", async () => {
  const graph = await buildGraph({
    "base.py": `class Root:
    def save(self): pass
    def flush(self): self.save()
class Left(Root): pass
class Right(Root):
    def save(self): super().save()`,
    "model.py": `import base
from typing import Optional
class Model(base.Left, base.Right):
    def __init__(self): self.save()
    @classmethod
    def create(cls) -> "Model": return cls()
class Shop:
    def __init__(self): self.model = Model()
    def attribute(self): self.model.save()
def annotated(model: Optional[Model]): model.save()
def listed(models: list[Model]):
    for model in models: model.save()
def chained(): Model.create().save()
def unknown(thing): thing.save()`,
  });
  const direct = ["Model.__init__", "Shop.attribute", "annotated", "listed", "chained"];
  assert.equal(assertCallers(graph, "Right.save", [...direct, "Root.flush"]).unresolved, 1);
  assertCallers(graph, "Root.save", ["Root.flush", "Right.save"]);
  assertCallers(graph, "Model.__init__", ["Model.create", "Shop.__init__"]);
  assertCallers(graph, "Model.flush", []);
  assertNeighbors(graph, "Root", "in", "extends", ["Left", "Right"]);
});

Deno.test("Python: callers and subclasses resolve through class aliases", async () => {
  const graph = await buildGraph({
    "a.py": "class Dense: pass\nMutable = Matrix = Dense\nGrid = Matrix\nLOW, HIGH = 1, 2",
    "b.py": "from a import Grid, HIGH\ndef make(): Grid(HIGH)\nclass Sparse(Grid): pass",
  });
  assertCallers(graph, "Dense", ["make"]);
  assertNeighbors(graph, "Dense", "in", "extends", ["Sparse"]);
  assertNeighbors(graph, "HIGH", "in", "references", ["make"]);
});
