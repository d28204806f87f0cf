import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { cpSync, globSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { gunzipSync } from "node:zlib";
import { createDoneTask, createMergeProject } from "../support/merge.ts";
import { Sandbox } from "../support/sandbox.ts";

const MASK = "[REDACTED]";
// Concatenated at run time, so that secret scanners find nothing in this file.
const TOKEN = `ghp_${"a1B2c3D4e5".repeat(4).slice(0, 36)}`;
const [DB_PASSWORD, SMTP_PASS, NESTED_SECRET] = ["S3cure!Pass2024", "q8Zr2LmX9vTk41Hs", "marmalade&toast"];
const DOTENV_SECRETS = [DB_PASSWORD, SMTP_PASS, NESTED_SECRET];
const DOTENV_FILES = {
  ".env": `DB_PASSWORD=${DB_PASSWORD}\nSMTP_PASS=${SMTP_PASS}\nHOST=localhost\nPORT=3000\nDEBUG=true\n`,
  "services/api/.env.local": `SESSION_SECRET="${NESTED_SECRET}"\r\n`,
};
const PRINT_SCRIPT =
  '. ./.env\n. ./services/api/.env.local\necho "using $DB_PASSWORD $SMTP_PASS $SESSION_SECRET on $HOST:$PORT $DEBUG"\nexit $1\n';

async function createProject(files = {}) {
  const sandbox = await Sandbox.createProject({ ".gitignore": ".env*\n", "print.sh": PRINT_SCRIPT, ...files });
  sandbox.write(DOTENV_FILES);
  return sandbox;
}

function assertAbsent(text, secrets, location) {
  for (const secret of secrets) {
    assert.ok(!text.toLowerCase().includes(secret.toLowerCase()), `${location} has ${secret}`);
  }
}

/** Searches the raw bytes of every file in the data directory. */
function assertNotStored(sandbox, secrets, excludedPattern = /^$/) {
  for (const path of globSync(`${dirname(sandbox.database)}/**/{*,.*}`)) {
    if (!Deno.lstatSync(path).isFile || excludedPattern.test(path)) continue;
    const bytes = Deno.readFileSync(path);
    assertAbsent(Buffer.from(path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString("latin1"), secrets, path);
  }
}

/** Returns the bundle's text, followed by the decoded content of its files. */
async function exportText(sandbox) {
  const text = await sandbox.runText("export --all");
  return text + JSON.parse(text).files.map(({ content }) => atob(content)).join("\n");
}

/** Opens a format 1 store in which `text` was stored unmasked, as the released build did. */
async function openReleasedStore(text) {
  const sandbox = Sandbox.createRepository({ ".gitignore": ".env*\n" });
  const directory = dirname(sandbox.database);
  cpSync(`${import.meta.dirname}/../fixtures/format_1/data`, directory, { recursive: true });
  const database = new DatabaseSync(sandbox.database);
  database.exec("DROP TRIGGER events_stay; DROP TRIGGER snapshots_stay");
  for (
    const sql of [
      "UPDATE tasks SET description = ?",
      "UPDATE events SET body = ?",
      "UPDATE knowledge SET body = ?",
      "UPDATE runs SET summary = ? WHERE summary IS NOT NULL",
      "UPDATE snapshots SET content = json_set(content, '$.task.description', ?)",
      "UPDATE checks SET spec = json_set(spec, '$.env.NOTE', ?) WHERE NOT spec ->> 'masked'",
    ]
  ) assert.ok(database.prepare(sql).run(text).changes > 0, sql);
  database.close();
  for (const path of globSync(`${directory}/artifacts/*/*`)) Deno.writeTextFileSync(path, text, { append: true });
  await sandbox.runJson("project rebind shop");
  return sandbox;
}

Deno.test("a token and a .env value are masked in every text before it is stored", async () => {
  await using sandbox = await createProject();
  const text = `see ${TOKEN} and ${DB_PASSWORD} and ${NESTED_SECRET} on localhost`;
  const maskedText = `see ${MASK} and ${MASK} and ${MASK} on localhost`;
  const { task } = await sandbox.runJson(["task", "create", "--title", text, "--description", text, "--notes", text]);
  assert.deepEqual([task.title, task.description], [maskedText, maskedText]);
  const resaved = await sandbox.runJson(["task", "update", 1, "--description", maskedText, "--expected-revision", 1]);
  assert.equal(resaved.task.description, maskedText);

  Deno.writeFileSync(`${sandbox.root}/report.txt`, Buffer.from(`caf\xe9\r\n${text}`, "latin1"));
  for (
    const command of [
      ["task", "update", 1, "--description", "Replaced", "--expected-revision", resaved.task.revision],
      ["task", "comment", 1, "--body", text],
      ["context", "add", "--title", "Deploys", "--body", text],
      ["knowledge", "add", "--title", "Staging", "--summary", text, "--body", text],
      ["task", "start", 1],
      ["task", "progress", 1, "--body", text],
      ["task", "handoff", 1, "--note", text],
      ["task", "start", 1],
    ]
  ) await sandbox.runJson(command);
  const { artifact } = await sandbox.runJson(`run artifact add --task 1 ${sandbox.root}/report.txt`);
  assert.equal(Buffer.from(Deno.readFileSync(artifact.path)).toString("latin1"), `caf\xe9\r\n${maskedText}`);
  await sandbox.runJson(`run artifact verify ${artifact.id}`);
  sandbox.write({ "notes.md": "Done\n" });
  sandbox.commit(text);
  await sandbox.runJson("run validate --task 1 -- sh print.sh 0");
  const { evidence } = await sandbox.runJson(
    ["task", "done", 1, "--note", text, "--justification", text],
  );
  assert.deepEqual(evidence.commits.map(({ subject }) => subject), [maskedText]);
  await sandbox.runJson(["task", "request-changes", 1, "--body", text, "--comment", `notes.md:1=${text}`]);

  sandbox.write({
    ".beads/issues.jsonl": JSON.stringify({ id: "a-1", title: "Imported", description: text, status: "open" }),
  });
  await sandbox.runJson("import .beads/issues.jsonl");
  assert.equal((await sandbox.runJson("task show 2")).task.description, maskedText);
  assertNotStored(sandbox, [TOKEN, ...DOTENV_SECRETS]);
});

Deno.test("passwords in configuration files are masked in a claim, its snapshot and a diff", async () => {
  const secrets = ["Tr0ub4dor&3horse", "correct-horse-battery", "swordfish", SMTP_PASS];
  await using sandbox = await createProject({
    "config/database.yml": `production:\n  adapter: postgresql\n  password: ${secrets[0]}\n`,
    "docker-compose.yml": `services:\n  db:\n    environment:\n      - POSTGRES_PASSWORD=${secrets[1]}\n`,
    "mailer.js": `export function connectMailer() {\n  return login("${SMTP_PASS}");\n}\n`,
  });
  let claim = "";
  for (const subject of ["the adapter in config/database.yml", "the services in docker-compose.yml", "connectMailer"]) {
    claim += JSON.stringify(await sandbox.runJson(["task", "start", "--title", `Fix ${subject}`]));
  }
  for (const line of [`password: ${MASK}`, `POSTGRES_PASSWORD=${MASK}`, `login(\\"${MASK}\\")`]) {
    assert.ok(claim.includes(line), line);
  }
  sandbox.write({ "config/database.yml": `production:\n  adapter: mysql2\n  password: ${secrets[2]}\n` });
  const diff = await sandbox.runText("task diff 1");
  assert.match(diff, /^\+ {2}adapter: mysql2$/m);
  assertAbsent(claim + diff + await exportText(sandbox), secrets, "the output");
});

Deno.test("values from .env files are masked in a command's output and in the CI reports", async () => {
  await using sandbox = await createProject();
  const { stdout, stderr } = await sandbox.run(
    "ci --summary ../summary.md --junit ../junit.xml --output ../evidence.json -- sh print.sh 1",
  );
  assert.match(stdout + stderr, /using \[REDACTED\] \[REDACTED\] \[REDACTED\]\s+on localhost:3000 true/);
  for (const name of ["summary.md", "junit.xml", "evidence.json"]) {
    const report = Deno.readTextFileSync(`${sandbox.root}/${name}`);
    assert.match(report, /on localhost:3000/, name);
    assertAbsent(report, [...DOTENV_SECRETS, "marmalade"], name);
  }
});

Deno.test("a required check with a password in its arguments runs with it, and neither stores nor prints it", async () => {
  const script = 'echo "$2 $4"\n[ "$2" = "sword$(echo fish)" ] && [ "$4" = "admin:open$(echo sesame)" ]\n';
  await using sandbox = await createProject({ "login.sh": script });
  await sandbox.runJson("check add login -- sh login.sh --password swordfish -u admin:opensesame");
  await sandbox.runJson("task start --title Login");
  sandbox.write({ "notes.md": "Done\n" });
  const { evidence } = await sandbox.runJson("task done 1 --note Done");
  assert.deepEqual(evidence.checks.map(({ status }) => status), ["passed"]);
  assertNotStored(sandbox, ["swordfish", "opensesame"], /\.secrets\//);
  assertAbsent(await exportText(sandbox), ["swordfish", "opensesame"], "the bundle");
});

Deno.test("task merge commits a file with a secret unmasked", async () => {
  await using sandbox = await createMergeProject();
  const content = `password: ${DB_PASSWORD}\ntoken: ${TOKEN}\n`;
  await createDoneTask(sandbox, "Add settings", { "settings.txt": content });
  assertAbsent(await sandbox.runText("task diff 1"), [DB_PASSWORD, TOKEN], "the diff");
  await sandbox.runJson("task merge 1");
  assert.equal(Deno.readTextFileSync(`${sandbox.repo}/settings.txt`), content);
});

Deno.test("the secrets in a released store are masked in exports, reports and sync", async () => {
  await using sandbox = await openReleasedStore(`see ${TOKEN} and ${NESTED_SECRET}`);
  sandbox.write(DOTENV_FILES);
  const remote = `${sandbox.root}/remote.git`;
  sandbox.git(["init", "-q", "--bare", remote]);
  sandbox.git(["remote", "add", "origin", remote]);
  const { checks } = await sandbox.runJson("check list");
  await sandbox.runJson("sync enable --yes");
  await sandbox.runJson("sync");
  assert.deepEqual((await sandbox.runJson("check list")).checks, checks);
  const outputs = {
    bundle: await exportText(sandbox),
    report: await sandbox.runText("task report 1"),
    knowledge: await sandbox.runText("knowledge export"),
    remote: sandbox.git(["log", "--all", "-p", "--text"], remote),
  };
  for (const [name, output] of Object.entries(outputs)) {
    assert.match(output, /REDACTED/, name);
    assertAbsent(output, [TOKEN.slice(4), "marmalade"], name);
  }
});

Deno.test("secret erase removes every copy from a released store, and search still works", async () => {
  const secret = 'quokka"vermilion';
  await using sandbox = await openReleasedStore(`${"padding ".repeat(1000)}before ${secret} after`);
  await sandbox.runJson("export --output ../first.json");
  const preview = await sandbox.runJson("secret erase --dry-run", { stdin: secret });
  assert.ok((await sandbox.runJson("task show 1")).task.description.includes(secret));

  const result = await sandbox.runJson("secret erase", { stdin: `\uFEFF${secret}\r\n` });
  assert.deepEqual(result, { ...preview, dry_run: false });
  assert.ok(result.values > 0 && result.sync_changes > 0 && result.checks.length > 0);
  assert.deepEqual(result.removed_files, [`${sandbox.database}.format-1.backup`]);
  assertNotStored(sandbox, ["quokka", "vermilion"]);
  assert.ok((await sandbox.runJson("task show 1")).task.description.endsWith(`before ${MASK} after`));
  assert.ok((await sandbox.runJson("task search padding")).total > 0);
  assert.ok((await sandbox.runJson("knowledge search padding")).total > 0);
  await sandbox.runJson("import ../first.json");
  assertNotStored(sandbox, ["quokka", "vermilion"]);
});

Deno.test("secret erase covers logs, test results, artifacts, content and the index, and keeps it masked", async () => {
  const secret = "quokkavermilion";
  const test = `require("node:test")("logs in as " + process.env.WORD, () => console.log(process.env.WORD));\n`;
  await using sandbox = await createProject({ "a.test.js": test });
  const options = { env: { WORD: secret } };
  sandbox.write({ "notes.md": `Log in as ${secret}\n`, "../image.bin": `\0${secret}\0`, "../secret.txt": secret });
  await sandbox.runJson(["task", "create", "--title", `Read notes.md on ${secret}`, "--label", secret]);
  await sandbox.runJson("task start 1");
  await sandbox.runJson("run validate --task 1 -- node --test", options);
  const { artifact } = await sandbox.runJson("run artifact add --task 1 ../image.bin");
  Deno.removeSync(`${sandbox.repo}/notes.md`);
  // An open connection keeps the WAL from being removed when the command exits.
  using database = new DatabaseSync(sandbox.database);
  assert.equal(database.prepare("SELECT count(*) AS count FROM tasks").get().count, 1);

  const result = await sandbox.runJson("secret erase --file ../secret.txt");
  assert.deepEqual(result.rewritten_files.map((path) => path.replace(/.*\/[\w-]+/, "")).sort(), [
    "",
    ".log",
    ".tests.json.gz",
  ]);
  assert.equal(result.removed_files.length, 1);
  assert.throws(() => database.exec("UPDATE events SET body = ''"), /never rewritten/);
  assertNotStored(sandbox, [secret]);
  await sandbox.runJson(`run artifact verify ${artifact.id}`);

  await sandbox.runJson(["task", "comment", 1, "--body", `Again ${secret}`]);
  await sandbox.runJson("run validate --task 1 -- node --test", options);
  const { tests } = await sandbox.runJson("run tests --task 1");
  assert.deepEqual(tests.map(({ name }) => name), [`logs in as ${MASK}`]);
  assertNotStored(sandbox, [secret]);
});

Deno.test("a value in a .env file deep in a large checkout is masked in typed text, also if it is added later", async () => {
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`file_${index}.txt`, ""]));
  await using sandbox = await Sandbox.createProject({ ...files, ".gitignore": ".env*\n", "a/b/c/kept": "" });
  for (const [path, secret] of Object.entries({ "a/b/.env": NESTED_SECRET, "a/b/c/.env": SMTP_PASS })) {
    sandbox.write({ [path]: `SESSION_SECRET=${secret}\n` });
    const { task } = await sandbox.runJson(["task", "create", "--title", `Log in with ${secret}`]);
    assert.equal(task.title, `Log in with ${MASK}`);
  }
  assertNotStored(sandbox, [NESTED_SECRET, SMTP_PASS]);
});

Deno.test("a binary artifact keeps its length and other bytes, and loses its tokens and .env values", async () => {
  await using sandbox = await createProject();
  // The token crosses the boundary of two chunks.
  const buildContent = (token, value) => `${"\0".repeat(256 * 1024 - 30)}${token}\0://\x01:a@\0${value}`;
  sandbox.write({ "../dump.bin": buildContent(TOKEN, SMTP_PASS) });
  await sandbox.runJson("task start --title Dump");
  const { artifact } = await sandbox.runJson("run artifact add --task 1 ../dump.bin");
  const expected = buildContent("*".repeat(TOKEN.length), "*".repeat(SMTP_PASS.length));
  assert.ok(Deno.readTextFileSync(artifact.path) === expected);
});

Deno.test("secret erase and a sync remove the secret from the remote, and from another machine's store", async () => {
  const secret = "quokkavermilion";
  await using ann = await Sandbox.createProject();
  await using bob = await Sandbox.createProject();
  const remote = `${ann.root}/remote.git`;
  ann.git(["init", "-q", "--bare", remote]);
  await ann.runJson(["task", "create", "--title", "Log in", "--description", `Use ${secret} there`]);
  await ann.runJson(["task", "comment", 1, "--body", `It is ${secret}`]);
  for (const sandbox of [ann, bob]) await sandbox.runJson(["sync", "enable", remote, "--yes"]);
  await bob.runJson("task start 1");
  await bob.runJson("sync");
  const readHistory = (directory) => ann.git(["log", "--all", "-p", "--text"], directory);
  assert.ok(readHistory(remote).includes(secret));

  await ann.runJson("secret erase", { stdin: secret });
  assert.deepEqual((await ann.runJson("sync")).warnings, []);
  await bob.runJson("sync");
  assertAbsent(readHistory(remote), [secret], "the remote");
  for (const sandbox of [ann, bob]) {
    assert.equal((await sandbox.runJson("task show 1")).task.description, `Use ${MASK} there`);
    assertNotStored(sandbox, [secret]);
    const [mirror] = globSync(`${sandbox.database}.sync/*.git`);
    assertAbsent(ann.git(["cat-file", "--batch-all-objects", "--batch"], mirror), [secret], mirror);
  }
});

Deno.test("secret erase rejects an empty, short, oversized or missing secret", async () => {
  await using sandbox = await Sandbox.createProject();
  for (const stdin of ["", "abc\n", "REDACTED"]) {
    await sandbox.expectError("secret erase", "invalid_argument", { stdin });
  }
  await sandbox.expectError("secret erase", "limit_exceeded", { stdin: "a".repeat(20_000) });
  await sandbox.expectError("secret erase --file missing.txt", "invalid_argument");
});
