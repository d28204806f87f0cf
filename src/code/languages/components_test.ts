import assert from "node:assert/strict";
import { assertCallers, assertNeighbors, buildGraph, UNLIMITED_PAGE } from "../../../tests/support/graph.ts";
import { findCallers } from "../graph/queries/callers.ts";
import { findImpact } from "../graph/queries/impact.ts";
import { parseOutline } from "./parse_outline.ts";

const COMPONENTS = {
  vue: `<script setup lang="ts" generic="T extends Array<string>">
import { formatPrice, PriceTag } from "./money";
const total = formatPrice(1250);
</script>
<template>
  <p>It's größe 😀 {{ formatPrice(1) }}{{ total }}</p>
  <price-tag :class="{ a: formatPrice(2), b: 1 }" @click="open = true; close()" />
  <li v-for="(row, index) in formatPrice(3)" :key="index" #default="{ a }">formatPrice(0)</li>
  <!-- {{ formatPrice(0) }} -->
</template>
<style>p { color: formatPrice(0) }</style>`,
  svelte: `<script lang="ts">
import { formatPrice, PriceTag } from "./money";
const paid = formatPrice(990);
</script>

{#if paid}<p>It's größe 😀 {formatPrice("}")}{paid}</p>{:else if other}{@html paid}{/if}
<PriceTag options={{ a: formatPrice(2), b: 1 }} {...rest} use:tooltip onclick={() => { close(); }} />
{#each formatPrice(3) as row, index (row.id)}{@const a = row}formatPrice(0){:else}none{/each}
<!-- {formatPrice(0)} -->
<style>p { color: formatPrice(0) }</style>`,
};

for (const [language, text] of Object.entries(COMPONENTS)) {
  Deno.test(`${language}: uses in scripts and templates are edges, and those in comments and styles are not`, async () => {
    const path = `src/Cart.${language}`;
    const graph = await buildGraph({
      "src/money.ts": "export function formatPrice(cents: number) {}\nexport function PriceTag() {}",
      "src/main.ts": `import Cart from "./Cart.${language}";`,
      [path]: text,
    });
    assert.equal((await parseOutline(language, text)).problem, undefined);
    const { callers } = findCallers(graph, "formatPrice", UNLIMITED_PAGE);
    assert.deepEqual(callers.map(({ path, line }) => [path, line]), [3, 6, 7, 8].map((line) => [path, line]));
    assertNeighbors(graph, "PriceTag", "in", "references", ["(top level)"]);
    const { files } = findImpact(graph, "src/money.ts", { ...UNLIMITED_PAGE, maxDepth: 2 });
    assert.deepEqual(files.map(({ path }) => path), [path, "src/main.ts"]);
  });
}

Deno.test("SvelteKit's $lib resolves to src/lib, and a store's value to the store", async () => {
  const graph = await buildGraph({
    "web/src/lib/cart.ts": "export const count = writable(0);\nexport function clear() {}",
    "web/src/routes/+page.svelte": `<script>import { clear, count } from "$lib/cart";</script>{$count}{clear()}`,
  });
  assertCallers(graph, "clear", ["(top level)"]);
  assertNeighbors(graph, "count", "in", "references", ["(top level)"]);
});
