/** How much of a budget a claim used, in bytes. */
export interface BudgetUsage {
  used: number;
  limit: number;
}

/** An entry that is relevant to the task but was not delivered. */
export interface OmittedEntry {
  type: "record" | "knowledge";
  id: string;
  title: string;
  bytes: number;
  why: string;
}

/** The entries delivered and omitted under one budget. */
export interface Delivery<Delivered> {
  delivered: Delivered[];
  usage: BudgetUsage;
  /** The highest-ranked omitted entries. */
  omitted: OmittedEntry[];
  omittedCount: number;
}

/** Further omitted entries are only counted, so that a snapshot stays small with thousands of records. */
export const MAX_LISTED_OMISSIONS = 20;
