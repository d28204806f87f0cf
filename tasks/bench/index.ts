/**
 * deno task bench:index CORPORA_DIR [PEER_DIR] [--runs N] [--only NAME]… [--files N]… [--skip cold|latency]
 *
 * CORPORA_DIR holds git repositories. Peak memory is read with GNU time. For the comparison, first run
 * `npm install --prefix PEER_DIR --ignore-scripts @colbymchenry/codegraph@1.6.8`.
 */
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { listDirectory, statIfPresent } from "../../src/system/fs/files.ts";
import { removePath } from "../support/files.ts";
import { EXECUTABLE, runDeno } from "../support/project.ts";
import { compareColdIndexes } from "./index/cold.ts";
import { measureLatency } from "./index/latency.ts";
import { loadSources } from "./index/repositories.ts";

const { positionals: [corporaDirectory, peerDirectory], values } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    runs: { type: "string", default: "3" },
    only: { type: "string", multiple: true },
    files: { type: "string", multiple: true, default: ["1000"] },
    skip: { type: "string" },
  },
});
if (!corporaDirectory) {
  console.error("Usage: deno task bench:index CORPORA_DIR [PEER_DIR]");
  Deno.exit(2);
}
if (!Deno.env.has("ISTOK_BIN")) await runDeno(["task", "build"]);

const names = values.only ??
  listDirectory(corporaDirectory).filter((name) => statIfPresent(join(corporaDirectory, name, ".git"))).sort();
const tempDirectory = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-bench-" }));
const bench = { istok: resolve(Deno.env.get("ISTOK_BIN") ?? EXECUTABLE), tempDirectory };
try {
  if (values.skip !== "cold") {
    const codegraph = peerDirectory && resolve(peerDirectory, "node_modules/.bin/codegraph");
    const rows: Record<string, unknown> = {};
    for (const name of names) {
      rows[name] = await compareColdIndexes(bench, resolve(corporaDirectory, name), codegraph, Number(values.runs));
    }
    console.log(`Cold index, median of ${values.runs}. Ratios are CodeGraph / Istok.`);
    console.table(rows);
  }
  if (values.skip !== "latency") {
    const sources = await loadSources(resolve(corporaDirectory), names);
    const rows: Record<string, unknown> = {};
    for (const fileCount of values.files) {
      rows[`${fileCount} files`] = await measureLatency(bench, sources, Number(fileCount));
    }
    console.log("Calls over MCP, freshness check included, in ms: median / 95th percentile.");
    console.table(rows);
  }
} finally {
  removePath(tempDirectory);
}
