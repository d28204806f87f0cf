import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";
import { Server } from "./support.ts";

const RUN = "/api/projects/repo/run";
const TOKEN = `ghp_${"a1B2c3D4e5".repeat(4).slice(0, 36)}`;
const DOTENV_SECRET = "k8Qz2mWv7xLp4Rtn";
const PRICE_SOURCE =
  "export function getPrice() {\n  console.log(1);\n  return 1;\n}\nexport function getTax() {\n  return 2;\n}\n";
const CART_SOURCE =
  'import { getPrice, getTax } from "./price.ts";\nexport function getTotal() {\n  return getPrice() + getTax();\n}\n';

Deno.test("the patches and the file lines of a review are masked, and only changed files can be read", async () => {
  await using sandbox = await Sandbox.createProject({
    "client.ts": `const token = "${TOKEN}";\n`,
    "other.ts": "",
    ".gitignore": ".env\n",
  });
  await using server = await Server.start(sandbox);
  await sandbox.runJson("task start --title Edit");
  sandbox.write({
    "client.ts": `const token = "${TOKEN}";\nconnect(token);\n// ${DOTENV_SECRET}\n`,
    ".env": `DB_PASSWORD=${DOTENV_SECRET}\n`,
  });
  for (const path of ["patches?task_id=1", "file?task_id=1&path=client.ts"]) {
    const { text } = await server.send(`${RUN}/${path}`);
    assert.match(text, /const token.*connect\(token\)/);
    assert.ok(!text.includes(TOKEN) && !text.includes(DOTENV_SECRET), path);
  }
  assert.equal((await server.send(`${RUN}/file?task_id=1&path=other.ts`)).status, 404);
  await sandbox.runJson("task done 1 --allow-unvalidated --override-reason Trivial --note Done");
  await sandbox.runJson("task request-changes 1 --body Remove --comment client.ts:3=This");
  const [quotedLine] = (await sandbox.runJson("task show 1")).events.at(-1).data.comments[0].lines;
  assert.ok(quotedLine.startsWith("// ") && !quotedLine.includes(DOTENV_SECRET), quotedLine);
});

Deno.test("the callers of a change are found on either side of its diff, and a file edited since is skipped", async () => {
  await using sandbox = await Sandbox.createProject({ "price.ts": PRICE_SOURCE, "cart.ts": CART_SOURCE });
  await using server = await Server.start(sandbox);
  await sandbox.runJson("task start --title Edit");
  const changedSource = PRICE_SOURCE.replace("  console.log(1);\n", "");
  sandbox.write({ "price.ts": changedSource });
  await sandbox.runJson("task done 1 --allow-unvalidated --override-reason Trivial --note Done");
  const loadCallers = async (source) => {
    sandbox.write({ "price.ts": source });
    const { symbols, skipped_paths } = (await server.send(`${RUN}/callers?task_id=1`)).result;
    return [symbols.map(({ name, callers }) => [name, callers.map((caller) => caller.name)]), skipped_paths];
  };
  assert.deepEqual(await loadCallers(changedSource), [[["getPrice", ["getTotal"]]], []]);
  assert.deepEqual(await loadCallers(PRICE_SOURCE), [[["getPrice", ["getTotal"]]], []]);
  assert.deepEqual(await loadCallers(`\n\n${changedSource}`), [[], ["price.ts"]]);
});
