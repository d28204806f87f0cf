import { ChevronDown, ChevronUp, Download } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Execution } from "../../../src/domain/run/executions.ts";
import { runQuery } from "../../api/client.ts";
import { formatCount, getShortId } from "../../lib/format.ts";
import { saveFile } from "../../lib/save_file.ts";
import { useDebouncedValue } from "../../lib/use_debounced_value.ts";
import { useParameters } from "../../lib/use_parameters.ts";
import { Button } from "../button.tsx";
import { SearchBox } from "../filters.tsx";
import { ErrorNotice } from "../notice.tsx";
import { Loading } from "../states.tsx";
import { showToast } from "../toast.tsx";
import { LogRows } from "./log_rows.tsx";
import { useLog } from "./use_log.ts";
import "./log_view.css";

/** The live output of an execution, with ANSI colors and search. */
export function LogView({ execution }: { execution: Execution }): VNode {
  const { lines, version, isRemoved, error } = useLog(execution);
  const { parameters: { q: inputText = "" }, updateParameters } = useParameters();
  const [matchOffset, setMatchOffset] = useState(0);
  const searchText = useDebouncedValue(inputText);
  const matches = useMemo(() => lines.findLines(searchText), [lines, version, searchText]);
  const matchIndex = (matchOffset % matches.length + matches.length) % matches.length;
  return (
    <div class="log" data-theme="dark">
      <div class="log-tools inline">
        <span class="muted grow truncate" role="status">
          {!searchText
            ? formatCount(lines.lineCount, "line")
            : matches.length > 0
            ? `${matchIndex + 1} of ${formatCount(matches.length)}`
            : "No match"}
          {lines.droppedCount > 0 && ` · the first ${formatCount(lines.droppedCount)} are only in the download`}
        </span>
        <SearchBox
          label="Search the log"
          value={inputText}
          onInput={(text) => (updateParameters({ q: text }), setMatchOffset(0))}
          onEnter={({ shiftKey }) => setMatchOffset(matchOffset + (shiftKey ? -1 : 1))}
        />
        <Button kind="icon" icon={ChevronUp} label="Previous match" onClick={() => setMatchOffset(matchOffset - 1)} />
        <Button kind="icon" icon={ChevronDown} label="Next match" onClick={() => setMatchOffset(matchOffset + 1)} />
        <Button
          kind="icon"
          icon={Download}
          label="Download the log"
          onClick={() => downloadLog(execution).catch(showToast)}
        />
      </div>
      {error && (
        <div class="padded">
          <ErrorNotice error={error} />
        </div>
      )}
      {isRemoved && (
        <p class="log-note toned" data-tone="warning">
          This is only the end of the output. The full log is no longer on this machine.
        </p>
      )}
      {version === undefined
        ? <Loading />
        : <LogRows lines={lines} version={version} searchText={searchText} currentIndex={matches[matchIndex]} />}
    </div>
  );
}

async function downloadLog({ run_id, id }: Execution): Promise<void> {
  const { text } = await runQuery("run log file", { run_id, execution: id });
  saveFile(`${getShortId(id)}.log`, new Blob([text]));
}
