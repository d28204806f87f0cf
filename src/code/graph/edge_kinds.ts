export const EDGE_KINDS = ["calls", "references", "extends", "implements", "overrides", "imports"] as const;
export type EdgeKind = typeof EDGE_KINDS[number];
