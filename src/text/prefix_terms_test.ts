import assert from "node:assert/strict";
import { computeCompletionStems } from "./prefix_terms.ts";
import { stemWord } from "./tokenizer.ts";

Deno.test("every prefix of an English word leads to the word's index term", () => {
  const words = `deploying running hoping studies studying internationalization configurations possibilities happily
    validated authentication optimizer carefully dependencies agreements initializing stopped usefulness relational
    retries queried compatibility automatically libraries effectiveness`.split(/\s+/);
  for (const word of words) {
    for (let length = 2; length <= word.length; length++) {
      const [prefix, stem] = [word.slice(0, length), stemWord(word)];
      assert.ok(
        stem.startsWith(prefix) || [stemWord(prefix), ...computeCompletionStems(prefix)].includes(stem),
        prefix,
      );
    }
  }
});
