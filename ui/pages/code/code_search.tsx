import { CodeXml, SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useQuery } from "../../api/use_query.ts";
import { Button } from "../../components/button.tsx";
import { Snippets } from "../../components/code/snippets.tsx";
import { PageLayout } from "../../components/page.tsx";
import { Section } from "../../components/section.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { buildGraphLink } from "../../lib/links.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";

const PAGE_SIZE = 20;
const SEARCH_HINT = 'Type words, an identifier or "exact text". This is the search that agents use.';

export function CodeSearch({ project, searchText }: { project: string; searchText?: string }): VNode {
  const { limit, showMore } = usePageLimit(PAGE_SIZE);
  const query = useQuery("search", searchText ? { project, query: searchText, limit } : undefined, {
    live: false,
    checkout: { project },
  });
  if (!searchText) return <Empty icon={CodeXml} title="Search the code" hint={SEARCH_HINT} />;
  return (
    <Loaded query={query}>
      {({ results, other_files }) =>
        results.length === 0 ? <Empty icon={SearchX} title="Nothing matches" hint={SEARCH_HINT} /> : (
          <PageLayout>
            <Section title={results.length < limit ? "Results" : "Best results"} count={results.length}>
              <Snippets project={project} snippets={results} />
              {results.length >= limit && <Button label="Show more" onClick={showMore} />}
            </Section>
            {other_files.length > 0 && (
              <Section title="Also matching">
                {other_files.map((path) => (
                  <a key={path} class="link" href={buildGraphLink(project, path)}>
                    <code>{path}</code>
                  </a>
                ))}
              </Section>
            )}
          </PageLayout>
        )}
    </Loaded>
  );
}
