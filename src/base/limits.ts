export const KIB = 1024;
export const MIB = 1024 * KIB;

/** The documented limits. Input that exceeds one is rejected with `limit_exceeded` before it is processed. */
export const LIMITS = {
  titleCharacters: 1000,
  textBytes: MIB,
  listItems: 1000,
  artifactBytes: 256 * MIB,
  importBytes: 256 * MIB,
  syncBytes: 512 * MIB,
  checkoutFiles: 500_000,
  indexedFileBytes: MIB,
  /** The largest file whose content is kept for diffs. A larger one is listed without content. */
  keptFileBytes: 32 * MIB,
  /** The content kept for one claim, and for one diff. */
  keptBytes: 256 * MIB,
} as const;
