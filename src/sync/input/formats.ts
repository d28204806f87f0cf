/** The first two fields of the files that Istok writes for `import`. */
export interface Header {
  format: string;
  version: number;
}

export const BUNDLE = { format: "istok-bundle", version: 2 } as const satisfies Header;
export const EVIDENCE_FILE = { format: "istok-evidence", version: 1 } as const satisfies Header;
