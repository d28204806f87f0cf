/** Each entry lists the forms of a retired word, then the standard terms that replace it. */
const ENTRIES: [forms: string, standardTerms: string][] = [
  ["arena arenas", "environment"],
  ["attendant attendants attend", "pending request"],
  ["briefing gist", "summary"],
  ["byproduct byproducts", "generated file"],
  ["catalogue catalogues catalogued", "catalog"],
  ["clue clues", "term"],
  ["colour colours", "color"],
  ["dice", "random"],
  ["disturbance undisturbed", "replacement or unchanged"],
  ["eventually insist", "waitUntil or retry"],
  ["fault faults faulty flaw flaws trouble", "error or invalid"],
  ["fewest", "min"],
  ["folder folders subfolder subfolders", "directory"],
  ["forget forgotten", "invalidate or delete"],
  ["lapse lapses lapsed", "expired"],
  ["ledger", "log"],
  ["likeness", "similarity"],
  ["namesake namesakes twin twins", "same name or duplicate"],
  ["neighbour neighbours", "neighbor"],
  ["obstacle obstacles shortcoming shortcomings", "blocker"],
  ["occupant", "owner"],
  ["patience impatience impatient", "timeout"],
  ["prospect prospects shortlist", "candidate"],
  ["rarity", "idf"],
  ["receipt receipts", "undo record"],
  ["refuse refuses refused refusal refusals", "reject or error"],
  ["remember remembered", "cache"],
  ["reply replies answer answers", "response or result"],
  ["shelf shelves", "table"],
  ["shown told", "displayed"],
  ["spoil spoiled", "corrupt"],
  ["standing standings", "state"],
  ["standpoint", "caller checkouts"],
  ["stray strays", "unbound or unexpected"],
  ["survey surveys", "state or capture"],
  ["tally tallies", "count"],
  ["territory", "scope"],
  ["tidy", "clean up"],
  ["toolbox", "registry"],
  ["trail trails", "path"],
  ["wanted unwanted", "expected or requested"],
  ["whereabouts", "location or resolver"],
  ["witness witnesses", "dependency"],
];

/** Maps each word that no identifier may contain to its standard term. */
export const RETIRED_WORDS: ReadonlyMap<string, string> = new Map(
  ENTRIES.flatMap(([forms, standardTerms]) => forms.split(" ").map((form) => [form, standardTerms] as const)),
);

/** Superlatives that may not start the name of a constant. They are standard elsewhere, as in `findLongestPrefix`. */
export const RETIRED_CONSTANT_PREFIXES: ReadonlyMap<string, string> = new Map([
  ["MOST", "MAX_*"],
  ["LEAST", "MIN_*"],
  ["LONGEST", "MAX_*_LENGTH"],
  ["DEEPEST", "MAX_*_DEPTH"],
]);

/** Property names that a released interface, a stored format or a platform API defines. They cannot name a variable. */
export const EXTERNAL_KEYS: ReadonlySet<string> = new Set([
  "patience", // The --patience flag.
  "ISTOK_MCP_PATIENCE",
  "namesakes", // A JSON field of the graph queries.
  "workspaceFolder", // A variable in editors' configuration files.
  "ConnectionRefused", // Deno.errors
]);
