import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { buildMatchExpression, buildSearchText, extractQueryTerms, FTS_TOKENIZER } from "./tokenizer.ts";

function isMatch(query: string, text: string, mode: "all" | "any" = "all") {
  const database = new DatabaseSync(":memory:");
  try {
    database.exec(`CREATE VIRTUAL TABLE texts USING fts5(terms, content='', tokenize='${FTS_TOKENIZER}')`);
    database.prepare("INSERT INTO texts VALUES (?)").run(buildSearchText(text));
    const expression = buildMatchExpression(extractQueryTerms(query), mode);
    return expression !== undefined && !!database.prepare("SELECT 1 FROM texts WHERE texts MATCH ?").get(expression);
  } finally {
    database.close();
  }
}

Deno.test("an identifier is indexed as a full term and as parts in every naming convention", () => {
  for (const name of ["readHTTPHeaders", "read_http_headers", "READ_HTTP_HEADERS", "__ReadHttpHeaders"]) {
    assert.equal(buildSearchText(name), "readhttphead read http header");
  }
  assert.equal(buildSearchText("parseURLs sha256Sum"), "parseurl pars url sha256sum sha256 sum");
});

Deno.test("a query matches inflections, case variants and normalized forms of its words", () => {
  for (
    const [query, text] of [
      ["retrying uploads", "Retry the upload"],
      ["GitHub", "see github"],
      ["github", "see GitHub"],
      ["parseConfig", "parse_config_file()"],
      ["ПРИВЕТ", "Привет, мир"],
      ["имя", "получитьИмя"],
      ["STRASSE", "Straße"],
      ["ΟΔΟΣ", "οδός"],
      ["cafe", "cafe\u0301"],
      ["ｆｕｌｌ", "full"],
      ["缓存", "请修复缓存失效的问题"],
      ["缓", "请修复缓存失效的问题"],
      ["redis", "请修复Redis缓存"],
      ["サーバー", "このサーバーを再起動"],
      ["검색", "검색을 고친다"],
      ["ค้นหา", "แก้ไขการค้นหาไฟล์"],
    ]
  ) assert.ok(isMatch(query, text), `${query} in ${text}`);
});

Deno.test("a query does not match text that only shares characters with it", () => {
  assert.ok(!isMatch("存缓", "请修复缓存失效的问题"));
  assert.ok(!isMatch("parseConfig", "parse the arguments", "any"));
  assert.ok(!isMatch("slow upload", "slow download"));
  assert.ok(isMatch("slow upload", "slow download", "any"));
});

Deno.test("stop words are used only when a query has no other words", () => {
  assert.deepEqual(extractQueryTerms("Fix the parser"), ["parser"]);
  for (const query of ["NOT", "AND OR", "it's", "a-b", "x::y", "src/a.ts", "C++", "NEAR(a"]) {
    assert.ok(isMatch(query, `about ${query} here`), query);
  }
  assert.equal(buildMatchExpression(extractQueryTerms(`"`), "any"), undefined);
});

Deno.test("any text is a valid query, and matches itself if it contains a word", async () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.string({ unit: "grapheme" }));
  await fc.assert(
    fc.property(text, (query) => assert.equal(isMatch(query, query), extractQueryTerms(query).length > 0)),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("a query of 20,000 words is valid", () => {
  const text = Array.from({ length: 20_000 }, (_, index) => `someName${index}`).join(" ");
  assert.ok(isMatch(text, text));
});
