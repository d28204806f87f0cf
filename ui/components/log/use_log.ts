import { useLayoutEffect, useState } from "preact/hooks";
import type { Execution } from "../../../src/domain/run/executions.ts";
import { runQuery } from "../../api/client.ts";
import { LogLines } from "./log_lines.ts";

const POLL_MS = 250;
const RETRY_MS = 2000;

export interface Log {
  lines: LogLines;
  /** Changes when lines does. Undefined before the first response. */
  version?: number;
  /** True if lines holds only the end of the output, because the log file is gone. */
  isRemoved?: boolean;
  error?: Error;
}

/** Reads the log of an execution from the start, and polls for more while it is running and the tab is visible. */
export function useLog({ run_id, id: execution }: Execution): Log {
  const [log, setLog] = useState<Log>({ lines: new LogLines() });
  useLayoutEffect(() => {
    const lines = new LogLines();
    let isActive = true;
    let version: number | undefined;
    let lastOpenLine: string | undefined;
    const readChunk = async (from_byte?: number): Promise<void> => {
      if (!isActive) return;
      if (document.hidden) {
        return document.addEventListener("visibilitychange", () => readChunk(from_byte), { once: true });
      }
      try {
        const { text, open_line, next_byte, more, running, removed } = await runQuery("run output", {
          run_id,
          execution,
          from_byte,
        });
        lines.append(text, open_line);
        if (!version || text || open_line !== lastOpenLine) version = (version ?? 0) + 1;
        lastOpenLine = open_line;
        setLog({ lines, version, isRemoved: removed });
        if (more || running) setTimeout(() => readChunk(next_byte), more ? 0 : POLL_MS);
      } catch (error) {
        setLog({ lines, version, error: error as Error });
        setTimeout(() => readChunk(from_byte), RETRY_MS);
      }
    };
    readChunk();
    return () => isActive = false;
  }, [execution]);
  return log;
}
