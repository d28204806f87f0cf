/** ~/code/shop, not registered, with the files that examples name. Codex is installed, and build tools always pass. */
export default {
  covers: ["init", "ci", "version"],
  setup(sandbox) {
    sandbox.write({
      "src/a.ts": "export function parseConfig() {}\n",
      "src/app.ts": 'import { connect } from "./pool.ts";\nexport function handleOrder() { connect().close(); }\n',
      "src/pool.ts": `export interface Closer { close(): void }
        export class Pool implements Closer { close() { throw new Error("connection refused"); } }
        export function connect(): Pool { return new Pool(); }\n`,
      "src/billing/refunds.ts": "// Retry failed uploads of refunds.\nexport function settleRefunds() {}\n",
      "web/index.html": "<p>Shop</p>\n",
      "issue.md": "The login redirect drops its query string.\n",
      "notes.md": "Describe the redirect.\n",
      "refunds.md": "The ledger nets refunds nightly.\n",
    });
    sandbox.git(["init", "-q", "-b", "main", "--template="]);
    sandbox.commit("Start");
    sandbox.cwd = sandbox.repo;
    Deno.mkdirSync(`${sandbox.home}/.codex`);
    for (const name of ["go", "make", "npm"]) sandbox.stubProgram(name, 'echo "$* succeeded"');
  },
};
