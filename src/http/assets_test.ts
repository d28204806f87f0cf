import assert from "node:assert/strict";
import { serveAsset } from "./assets.ts";

Deno.test("a build without the frontend responds with 503 and build instructions", async () => {
  const response = await serveAsset(new URL("./not_built/", import.meta.url), "/");
  assert.equal(response.status, 503);
  assert.match(await response.text(), /web UI is not built.*deno task install/);
});
