import { getMimeType } from "hono/utils/mime";

const INDEX_PAGE = "index.html";
const ASSET_NAME = /^[\w-][\w.-]*\.(js|css|svg|woff2)$/;
const HASHED_NAME = /-[A-Z0-9]{8}\.(js|css)$/;

const NOT_BUILT_MESSAGE = "The web UI is not built: this copy of Istok was made without its frontend. " +
  "Install a release, or run `deno task install` in the source directory, which builds the frontend first.";

/** Serves a file of the built UI. Any other `path` is a client-side route, and gets index.html. */
export async function serveAsset(directory: URL, path: string): Promise<Response> {
  const name = ASSET_NAME.test(path.slice(1)) ? path.slice(1) : INDEX_PAGE;
  const body = await Deno.readFile(new URL(name, directory)).catch(() => undefined);
  if (!body) {
    return name === INDEX_PAGE ? new Response(NOT_BUILT_MESSAGE, { status: 503 }) : new Response(null, { status: 404 });
  }
  return new Response(body, {
    headers: { "Content-Type": getMimeType(name)!, "Cache-Control": getCacheControl(name) },
  });
}

function getCacheControl(name: string): string {
  if (HASHED_NAME.test(name)) return "max-age=31536000, immutable";
  // A font or an image from the previous build does no harm for a day.
  return /\.(svg|woff2)$/.test(name) ? "max-age=86400" : "no-cache";
}
