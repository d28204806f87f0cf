import assert from "node:assert/strict";
import { join } from "node:path";
import { listDirectory } from "../../src/system/fs/files.ts";
import { packRelease } from "../../tasks/release/archive.ts";
import { removePath } from "../../tasks/support/files.ts";
import { ROOT } from "../../tasks/support/project.ts";
import { createTempDirectory, runWithEnv } from "./support.ts";

const VALID_PROGRAM = "#!/bin/sh\necho new\n";

/** Serves a release that contains `program`, and installs it into a home directory that has an older Istok. */
async function runInstallScript(program, modifyArchive = (_archive) => {}) {
  using tempDirectory = createTempDirectory();
  const bin = tempDirectory.createSubdirectory("home/.local/bin");
  Deno.writeTextFileSync(join(bin, "istok"), "old");
  Deno.writeTextFileSync(join(tempDirectory.path, "program"), program, { mode: 0o755 });
  const release = tempDirectory.createSubdirectory("release");
  modifyArchive(await packRelease(join(tempDirectory.path, "program"), "notices", Deno.build.target, release));

  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) =>
      Deno.readFile(join(release, new URL(request.url).pathname))
        .then((bytes) => new Response(bytes), () => new Response(null, { status: 404 })),
  );
  const env = {
    HOME: join(tempDirectory.path, "home"),
    PATH: Deno.env.get("PATH"),
    ISTOK_RELEASE_URL: `http://127.0.0.1:${server.addr.port}`,
  };
  const result = await runWithEnv(env, ["/bin/sh", join(ROOT, "tasks/install.sh")]);
  assert.deepEqual(listDirectory(bin), ["istok"]);
  return { ...result, installed: Deno.readTextFileSync(join(bin, "istok")) };
}

Deno.test("the install script replaces the old executable and says how to put it on PATH", async () => {
  const { code, stdout, installed } = await runInstallScript(VALID_PROGRAM);
  assert.deepEqual({ code, installed }, { code: 0, installed: VALID_PROGRAM });
  assert.match(stdout, /export PATH=".*\/\.local\/bin:\$PATH"/);
});

const FAILURE_CASES = [
  [
    "an altered archive",
    VALID_PROGRAM,
    (archive) => Deno.writeTextFileSync(archive, "x", { append: true }),
    /checksum/,
  ],
  ["an empty checksum", VALID_PROGRAM, (archive) => Deno.writeTextFileSync(`${archive}.sha256`, ""), /checksum/],
  ["a missing checksum", VALID_PROGRAM, (archive) => removePath(`${archive}.sha256`), /Could not download/],
  ["a binary that does not run", "#!/bin/sh\nexit 1\n", undefined, /does not run/],
];

for (const [name, program, modifyArchive, expectedMessage] of FAILURE_CASES) {
  Deno.test(`the install script rejects ${name} and keeps the old executable`, async () => {
    const { code, stderr, installed } = await runInstallScript(program, modifyArchive);
    assert.deepEqual({ code, installed }, { code: 1, installed: "old" });
    assert.match(stderr, expectedMessage);
  });
}
