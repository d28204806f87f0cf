import { maskFileText } from "../../text/masking.ts";
import type { Change } from "./change.ts";
import type { FilePatch } from "./patch.ts";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Masks the secrets in `patches`, which `buildPatch` made from `change`. Line numbers and counts stay valid. */
export function maskPatches({ files, store }: Change, patches: FilePatch[]): FilePatch[] {
  const filesByPath = new Map(files.map((file) => [file.path, file]));
  return patches.map((filePatch) => {
    const { path, old_path = path, binary, patch } = filePatch;
    const texts = [filesByPath.get(old_path)!.before, filesByPath.get(path)!.after]
      .map((version) => decoder.decode(version && store.read(version.hash) || undefined))
      // Removing NUL characters exposes the ASCII text in UTF-16.
      .map((text) => binary ? text.replaceAll("\0", "") : text);
    const maskedLines = new Map(texts.flatMap((text) => findMaskedLines(path, text)));
    if (maskedLines.size === 0) return filePatch;
    if (binary) return omitBinaryData(filePatch);
    const lines = patch.split("\n").map((line) => {
      // A hunk header ends with the start of an earlier line, which may be a truncated secret.
      if (line.startsWith("@@ ")) return line.slice(0, line.indexOf(" @@") + " @@".length);
      return maskedLines.has(line.slice(1)) ? line[0] + maskedLines.get(line.slice(1)) : line;
    });
    return { ...filePatch, patch: lines.join("\n") };
  });
}

export function omitBinaryData(filePatch: FilePatch): FilePatch {
  return { ...filePatch, patch: filePatch.patch.replace(/\nGIT binary patch\n.*/s, "\nBinary files differ\n") };
}

/** Masks all of `text`, since a hunk may contain only the middle of a secret that spans lines, such as a private key. */
function findMaskedLines(path: string, text: string): [line: string, maskedLine: string][] {
  const maskedText = maskFileText(path, text);
  if (maskedText === text) return [];
  const maskedLines = maskedText.split("\n");
  return text.split("\n").flatMap((line, index) => line === maskedLines[index] ? [] : [[line, maskedLines[index]]]);
}
