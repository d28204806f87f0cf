/** Opens `url` in the user's browser, if there is one. Failure is ignored, since the URL is also printed. */
export function openInBrowser(url: string): void {
  const isMacOs = Deno.build.os === "darwin";
  const hasDisplay = isMacOs || Deno.env.has("DISPLAY") || Deno.env.has("WAYLAND_DISPLAY");
  const openCommand = Deno.env.get("BROWSER") || (hasDisplay && (isMacOs ? "open" : "xdg-open"));
  if (!openCommand) return;
  try {
    // A separate process group keeps the browser running after Ctrl-C.
    new Deno.Command(openCommand, { args: [url], stdin: "null", stdout: "null", stderr: "null", detached: true })
      .spawn().unref();
  } catch {
    // openCommand does not exist.
  }
}
