import { stemWord } from "./tokenizer.ts";

/** The endings that the stemmer removes or rewrites, each of which can also take one of INFLECTIONS. */
const SUFFIXES =
  `ing ed er al ally ful fulness ness ment ement ent ant ence ance ency ancy able ible ability ibility ism
  ity ality ivity icity ous ousness ive iveness ative ize izer izing ized ization alize alism ate ating ated ator ation
  ational icate icating ication ical ion ional ic`.split(/\s+/);
const INFLECTIONS = ["", "s", "ly"];
const MIN_ROOT_LENGTH = 2;

/**
 * Returns the index terms of the words that start with `prefix` but whose stems do not, because stemming removed part
 * of the prefix: `deployi` starts `deploying`, which is indexed as `deploy`.
 */
export function computeCompletionStems(prefix: string): string[] {
  const stems = new Set<string>();
  for (const ending of SUFFIXES.flatMap((suffix) => INFLECTIONS.map((inflection) => suffix + inflection))) {
    for (let typedLength = 0; typedLength <= Math.min(ending.length, prefix.length - MIN_ROOT_LENGTH); typedLength++) {
      if (prefix.endsWith(ending.slice(0, typedLength))) stems.add(stemWord(prefix + ending.slice(typedLength)));
    }
  }
  return [...stems].filter((stem) => !stem.startsWith(prefix));
}
