import type { VNode } from "preact";
import type { RunSummary } from "../../../src/domain/run/runs.ts";
import type { ChangedSymbol } from "../../../src/code/graph/queries/change_callers.ts";
import { useQuery } from "../../api/use_query.ts";
import { Card, Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { formatCount } from "../../lib/format.ts";
import { buildGraphLink } from "../../lib/links.ts";

const EXPANDED_SYMBOL_COUNT = 3;

/** The functions that `run` changed, and the code that calls them. */
export function ChangeCallers({ run }: { run: RunSummary }): VNode {
  const project = run.project_id;
  const checkout = run.ended_at ? undefined : { run_id: run.id };
  const query = useQuery("run callers", { project, run_id: run.id }, { live: false, checkout });
  return (
    <Section title="Callers of the change">
      <Loaded query={query}>
        {({ symbols, symbol_count, skipped_paths, pending_files }) => (
          <>
            {symbols.length === 0 ? <p class="muted">No changed function was found outside the tests.</p> : (
              <Card>
                {symbols.map(({ name, path, callers, total, unresolved }, index) => (
                  <details key={`${path}:${name}`} class="callers" open={total > 0 && index < EXPANDED_SYMBOL_COUNT}>
                    <summary class="row" title={path}>
                      <code class="grow truncate">{name}</code>
                      <span class="muted cell">{formatCount(total, "call")}</span>
                    </summary>
                    {Array.from(
                      Map.groupBy(callers, ({ path, qualified_name }) =>
                        `${path}:${qualified_name}`),
                      ([key, sites]) => <CallerLink key={key} project={project} sites={sites} />,
                    )}
                    {total > callers.length && <p class="muted">{formatCount(total - callers.length)} more</p>}
                    {unresolved > 0 && <p class="muted">Unresolved: {formatCount(unresolved, "call")} of this name</p>}
                  </details>
                ))}
              </Card>
            )}
            {symbol_count > symbols.length && (
              <p class="muted">These are {symbols.length} of {formatCount(symbol_count)} changed definitions.</p>
            )}
            {pending_files > 0 && (
              <p class="muted">Calls may be missing: the graph still lacks {formatCount(pending_files, "file")}.</p>
            )}
            {skipped_paths.length > 0 && (
              <p class="muted">Not analyzed, because they have changed since: {skipped_paths.join(", ")}</p>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

/** One caller, with the line of each of its call sites. */
function CallerLink({ project, sites }: { project: string; sites: ChangedSymbol["callers"] }): VNode {
  const [{ qualified_name, path, text, resolution }] = sites;
  return (
    <a class="link" href={buildGraphLink(project, path)} title={text}>
      <code>{qualified_name}</code>{" "}
      <span class="muted">
        {path}:{sites.map(({ line }) => line).join(", ")}
        {resolution === "name" && " (by name)"}
      </span>
    </a>
  );
}
