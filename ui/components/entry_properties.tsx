import type { ComponentChildren, VNode } from "preact";
import type { Entry } from "../../src/domain/entries/entry_table.ts";
import { formatBytes, getShortId } from "../lib/format.ts";
import { buildEntryLink } from "../lib/links.ts";
import { Actor } from "./avatar.tsx";
import { Labels } from "./badge.tsx";
import { PropertyList } from "./section.tsx";
import { Time } from "./time.tsx";

interface EntryPropertiesProps {
  entry: Entry;
  section: "context" | "knowledge";
  extraProperties: Record<string, ComponentChildren>;
}

/** Lists extraProperties, followed by the properties common to records and knowledge items. */
export function EntryProperties({ entry, section, extraProperties }: EntryPropertiesProps): VNode {
  const { id, project_id, tags, superseded_by, created_by, updated_at, bytes, revision } = entry;
  return (
    <PropertyList
      properties={{
        ...extraProperties,
        "Replaced by": superseded_by && (
          <a class="link" href={buildEntryLink(project_id, section, superseded_by)}>{getShortId(superseded_by)}</a>
        ),
        "Tags": tags.length > 0 && <Labels names={tags} />,
        "Private": entry.private && "Given only by ID, never exported",
        "Author": <Actor name={created_by} />,
        "Updated": <Time at={updated_at} />,
        "Size": formatBytes(bytes),
        "Revision": revision,
        "ID": <code>{getShortId(id)}</code>,
      }}
    />
  );
}
