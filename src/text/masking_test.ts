import assert from "node:assert/strict";
import * as fc from "fast-check";
import { extractSecretValues, isSecretName, MASK, maskSecrets } from "./masking.ts";

// Tokens are concatenated at run time, so that secret scanners find nothing in this file.
const buildRandomLikeText = (length: number) => "a1B2c3D4e5".repeat(20).slice(0, length);
const formatPemBoundary = (boundary: string) => `-----${boundary} RSA PRIVATE KEY-----`;
const TOKENS = [
  `ghp_${buildRandomLikeText(36)}`,
  `github_pat_${buildRandomLikeText(22)}_${buildRandomLikeText(59)}`,
  `glpat-${buildRandomLikeText(20)}`,
  `AKIA${buildRandomLikeText(16).toUpperCase()}`,
  `AIza${buildRandomLikeText(35)}`,
  `sk-ant-api03-${buildRandomLikeText(90)}`,
  `sk-proj-${buildRandomLikeText(60)}`,
  `sk-${buildRandomLikeText(48)}`,
  `sk-${"abcdefghijklm".repeat(2)}`,
  `sk_live_${buildRandomLikeText(24)}`,
  `xoxb-1234567890-${buildRandomLikeText(24)}`,
  `npm_${buildRandomLikeText(36)}`,
  `hf_${buildRandomLikeText(34)}`,
  `eyJ${buildRandomLikeText(17)}.eyJ${buildRandomLikeText(40)}.${buildRandomLikeText(43)}`,
];

Deno.test("well-known tokens are masked at every kind of word boundary", () => {
  for (const token of TOKENS) {
    for (const prefix of ["", "key=", '"', "\x1b[1;31m", "line\\n", "X_", "a%3D"]) {
      assert.equal(maskSecrets(`${prefix}${token} end`), `${prefix}${MASK} end`);
    }
  }
});

Deno.test("credentials in URLs and headers are masked, and the surrounding text is preserved", () => {
  for (
    const [text, secret] of [
      ["postgres://app:#@db:5432/x", "s3cr@t"],
      ["redis://:#@cache", "pw"],
      ["https://#@example.com/a.git", buildRandomLikeText(40)],
      ["https://example.com/a?x=1&access_token=#&y=2", "abc123def"],
      ["Authorization: Bearer #", buildRandomLikeText(30)],
      ["authorization: Basic #", "dXNlcjpwYXNzd29yZA=="],
    ]
  ) assert.equal(maskSecrets(text.replace("#", secret)), text.replace("#", MASK));
});

Deno.test("a random value assigned to a secret name is masked", () => {
  for (
    const text of ['API_KEY = "#";', "password: #\nuser: a", '{"clientSecret":"#"}', "'token' => '#'", 'apiKey := "#"']
  ) {
    assert.equal(maskSecrets(text.replace("#", buildRandomLikeText(20))), text.replace("#", MASK));
  }
});

Deno.test("private keys are masked line by line: plain, in a string, after a log prefix, or truncated", () => {
  const formatPrivateKey = (lines: string[], separator: string) =>
    [formatPemBoundary("BEGIN"), ...lines, formatPemBoundary("END")].join(separator);
  for (const separator of ["\n", "\r\n", "\\n", "\nweb | ", '\\n" +\n  "', " "]) {
    assert.equal(
      maskSecrets(formatPrivateKey([buildRandomLikeText(64), buildRandomLikeText(64), "Zm9v=="], separator)),
      formatPrivateKey([MASK, MASK, MASK], separator),
    );
  }
  assert.equal(
    maskSecrets(`${formatPemBoundary("BEGIN")}\n${buildRandomLikeText(64)}\nnext step`),
    `${formatPemBoundary("BEGIN")}\n${MASK}\nnext step`,
  );
});

Deno.test("ordinary code and output are not masked", () => {
  for (
    const text of [
      "task-management-system-with-a-long-name-2024 sk-fading-circle-with-a-long-name",
      "http://localhost:8080/@scope/pkg ssh://git@example.com:22/a.git",
      '["http://host:80","a@b.example"]',
      "`postgres://${user}:${password}@host` mysql://%s:%s@host https://u:$PASSWORD@host /a?token=${token}",
      "const token = getToken(); connect(password=password_from_file); Bearer authentication_scheme",
      `const header = "${formatPemBoundary("BEGIN")}";\nconst footer = "${formatPemBoundary("END")}";`,
      'token: OAuth2AccessToken\nsecret = base64url2bytes(x); key = "a1b2c3d4e5f6a7b8"; password = "password12345"',
      "commit 671be76c0ffee671be76c0ffee671be76c0ffee12 npm_config_user_agent_and_much_more_text",
    ]
  ) assert.equal(maskSecrets(text), text);
});

Deno.test("overlapping literal secrets are fully masked", () => {
  assert.equal(maskSecrets("<abcdef-ghijkl>", ["abcdef-g", "f-ghijkl", ""]), `<${MASK}>`);
});

Deno.test("masking removes every literal secret and keeps the line count", async () => {
  const fragment = fc.oneof(
    fc.string(),
    fc.constantFrom("\n", "\r\n", "two\nlines!", formatPemBoundary("BEGIN"), formatPemBoundary("END"), ...TOKENS),
  );
  await fc.assert(
    fc.property(fc.array(fragment), (fragments) => {
      const text = fragments.join("");
      const masked = maskSecrets(text, ["two\nlines!"]);
      assert.equal(masked.split("\n").length, text.split("\n").length);
      assert.ok(!masked.includes("two\nlines!"));
    }),
    { seed: 1 },
  );
});

Deno.test("isSecretName distinguishes secret names from setting names", () => {
  for (const name of ["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "MYSQL_PWD", "apiKey", "db_pass"]) {
    assert.ok(isSecretName(name), name);
  }
  for (const name of ["PWD", "OLDPWD", "SSH_AUTH_SOCK", "GIT_AUTHOR_NAME", "MAX_TOKENS", "TOKEN_FILE", "KEYBOARD"]) {
    assert.ok(!isSecretName(name), name);
  }
});

Deno.test("short values, common words and paths are not secrets", () => {
  const env = {
    A_TOKEN: "hunter2\n",
    B_TOKEN: "1",
    C_PASSWORD: "postgres",
    GOOGLE_APPLICATION_CREDENTIALS: "/home/me/key.json",
    AWS_SECRET_ACCESS_KEY: `/${buildRandomLikeText(39)}`,
    DATABASE_URL: "postgres://app:tr0ub4dor@db/x",
    EDITOR: "some-editor",
  };
  assert.deepEqual(extractSecretValues(env), ["hunter2", `/${buildRandomLikeText(39)}`, "tr0ub4dor"]);
});

Deno.test("a weak value of a secret variable is masked, and a single common word is not", () => {
  const env = { DB_PASSWORD: "admin123", API_TOKEN: "my-secret-token", APP_SECRET: "dummy-value", PG_PASS: "postgres" };
  assert.deepEqual(extractSecretValues(env), ["admin123", "my-secret-token", "dummy-value"]);
});
