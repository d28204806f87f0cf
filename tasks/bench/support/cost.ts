import { join } from "node:path";
import { MIB } from "../../../src/base/limits.ts";
import { listFiles } from "../../support/files.ts";
import { runCommand } from "../../support/project.ts";

export interface BenchmarkConfig {
  istok: string;
  /** Temporary directory, also used as HOME. */
  tempDirectory: string;
}

export interface Cost {
  seconds: number;
  cpuSeconds: number;
  memoryMib: number;
  diskMib: number;
}

export function buildEnvironment({ tempDirectory }: BenchmarkConfig): Record<string, string> {
  const offlineVariables = {
    DO_NOT_TRACK: "1",
    CODEGRAPH_TELEMETRY: "0",
    CODEGRAPH_TELEMETRY_ENDPOINT: "http://127.0.0.1:9",
    CODEGRAPH_NO_UPDATE_CHECK: "1",
    CODEGRAPH_NO_DOWNLOAD: "1",
  };
  return { PATH: Deno.env.get("PATH")!, HOME: tempDirectory, ...offlineVariables };
}

/** Runs command and measures its time, its peak memory and the size of the files in outputDirectory. */
export async function measureCost(bench: BenchmarkConfig, command: string[], outputDirectory: string): Promise<Cost> {
  const reportPath = join(bench.tempDirectory, "time");
  const startTime = performance.now();
  await runCommand("time", ["-f", "%U %S %M", "-o", reportPath, ...command], {
    env: buildEnvironment(bench),
    clearEnv: true,
  });
  const seconds = (performance.now() - startTime) / 1000;
  const [user, system, peakKib] = Deno.readTextFileSync(reportPath).split(" ").map(Number);
  const bytes = listFiles(outputDirectory).reduce(
    (sum, file) => sum + Deno.statSync(join(outputDirectory, file)).size,
    0,
  );
  return { seconds, cpuSeconds: user + system, memoryMib: peakKib / 1024, diskMib: bytes / MIB };
}

/** Measures `istok init`. The size of the new dataDirectory counts as the index size. */
export async function measureInitCost(
  bench: BenchmarkConfig,
  repository: string,
  dataDirectory: string,
): Promise<Cost> {
  // The first run of a build extracts its files, which must not count as indexing time.
  await runCommand(bench.istok, ["version"], { env: buildEnvironment(bench), clearEnv: true });
  return await measureCost(
    bench,
    [bench.istok, "init", repository, "--database", join(dataDirectory, "istok.db")],
    dataDirectory,
  );
}

export function computeQuantile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * fraction)];
}

export function roundMetric(value: number): number {
  return Number(value.toPrecision(3));
}
