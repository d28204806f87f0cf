import { Database, Search, Waypoints } from "lucide-preact";
import type { VNode } from "preact";
import { SearchFilter, Tabs } from "../../components/filters.tsx";
import { Page } from "../../components/page.tsx";
import { useDebouncedValue } from "../../lib/use_debounced_value.ts";
import { useParameters } from "../../lib/use_parameters.ts";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { CodeSearch } from "./code_search.tsx";
import { IndexView } from "./index_view.tsx";
import { SymbolGraph } from "./symbol_graph.tsx";

const VIEWS = [
  { value: "", label: "Search", icon: Search },
  { value: "graph", label: "Callers and callees", icon: Waypoints },
  { value: "index", label: "Index", icon: Database },
];

export function CodePage({ project }: { project: Project }): VNode {
  const { view, q, path } = useParameters().parameters;
  const searchText = useDebouncedValue(q?.trim(), 200);
  const explainedPath = useDebouncedValue(path?.trim(), 200);
  const searchFilter = view === "index"
    ? <SearchFilter label="Why is this path not indexed?" parameter="path" />
    : <SearchFilter label={view === "graph" ? "A symbol or a file" : "Search the code"} />;
  return (
    <Page
      title="Code"
      breadcrumbs={buildBreadcrumbs(project)}
      toolbar={
        <>
          <Tabs label="View" parameter="view" choices={VIEWS} clears={["path"]} />
          <span class="grow" />
          {searchFilter}
        </>
      }
    >
      {view === "index"
        ? <IndexView project={project.id} explainedPath={explainedPath} />
        : view === "graph"
        ? <SymbolGraph project={project.id} name={searchText} />
        : <CodeSearch project={project.id} searchText={searchText} />}
    </Page>
  );
}
