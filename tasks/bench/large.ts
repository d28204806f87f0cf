/**
 * deno task bench:large REPOSITORY [--baseline EXECUTABLE] [--queries N] [--data DIRECTORY] [--only claim|queries]
 *
 * Times the first claim in a git repository, which it does not change, and then searches beside `rg -l` and
 * `graph impact`: first while the graph is partial, then once it is complete. `--data` keeps the index, so that a
 * later run with `--only queries` can use it. It needs ripgrep and GNU time.
 */
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { resolveExecutable } from "../build/executable.ts";
import { removePath } from "../support/files.ts";
import { measureCompletion, measureFirstClaim, measureQueries } from "./large/measurements.ts";
import { sampleQueries } from "./large/queries.ts";

const { positionals: [repositoryArgument], values } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    baseline: { type: "string" },
    queries: { type: "string", default: "9" },
    data: { type: "string" },
    only: { type: "string" },
  },
});
if (!repositoryArgument || (values.only === "queries" && !values.data)) {
  console.error("Usage: deno task bench:large REPOSITORY [--baseline EXECUTABLE] [--data DIRECTORY [--only queries]]");
  Deno.exit(2);
}

const repository = Deno.realPathSync(repositoryArgument);
const tempDirectory = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-bench-" }));
const dataDirectory = resolve(values.data ?? join(tempDirectory, "data"));
const bench = { istok: await resolveExecutable(), tempDirectory, repository, dataDirectory };
try {
  const queries = await sampleQueries(repository, Number(values.queries));
  if (values.only !== "queries") {
    const title = queries.searches.sentences[0];
    const baseline = values.baseline &&
      { ...bench, istok: resolve(values.baseline), dataDirectory: join(tempDirectory, "baseline") };
    const baselineRow = baseline && { baseline: await measureFirstClaim(baseline, title) };
    console.table({ ...baselineRow, istok: await measureFirstClaim(bench, title) });
    await measureQueries(bench, queries);
  }
  if (values.only !== "claim") {
    console.table({ "index complete": await measureCompletion(bench) });
    await measureQueries(bench, queries);
  }
} finally {
  removePath(tempDirectory);
}
