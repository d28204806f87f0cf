import type { VNode } from "preact";
import { useQuery } from "../api/use_query.ts";

export function DirectoryPath({ path }: { path: string }): VNode {
  const home = useQuery("home", {}, { live: false }).data?.home;
  return <span title={path}>{home && path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path}</span>;
}
