import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parsePlistCommand, renderPlist } from "./launchd.ts";
import { parseUnitCommand, renderUnit } from "./systemd.ts";

Deno.test("any argv round-trips through a service definition", async () => {
  const path = fc.string({ unit: fc.constantFrom(..." \n\t\"'\\%$;&<>{}é=a") }).map((text) => `/${text}`);
  await fc.assert(
    fc.property(fc.array(path, { minLength: 1 }), path, (argv, pathVariable) => {
      assert.deepEqual(parseUnitCommand(renderUnit(argv, pathVariable)), argv);
      assert.deepEqual(parsePlistCommand(renderPlist(argv, pathVariable)), argv);
    }),
    { seed: 6 },
  );
});

Deno.test("special characters in paths are escaped for systemd and launchd", () => {
  const argv = ["/my tools/istok", '/100% $HOME/"a" & <b>\n.db'];
  assert.ok(
    renderUnit(argv, "/bin").includes(String.raw`ExecStart="/my tools/istok" "/100%% $$HOME/\"a\" & <b>\n.db"`),
  );
  assert.ok(renderPlist(argv, "/bin").includes("<string>/100% $HOME/&quot;a&quot; &amp; &lt;b&gt;\n.db</string>"));
});
