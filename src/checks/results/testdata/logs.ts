/** Reads recorded runner output for a sample project in which two tests pass, `carries` fails and one is skipped. */
export function readSampleLog(name: string): string {
  return Deno.readTextFileSync(new URL(`${name}.txt`, import.meta.url));
}

export function withTempLog<Result>(output: string, read: (logPath: string) => Result): Result {
  const path = Deno.makeTempFileSync();
  try {
    Deno.writeTextFileSync(path, output);
    return read(path);
  } finally {
    Deno.removeSync(path);
  }
}
