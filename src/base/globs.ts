import picomatch from "picomatch";

type Matcher = (path: string) => boolean;

const WILDCARD = /[*?[{(!\\]/;

/**
 * Returns a predicate that tests relative paths against `globs`. As in an ignore file, a directory matches all its
 * descendants, and a glob with no slash matches at any depth.
 */
export function createGlobMatcher(globs: readonly string[]): Matcher {
  const matchers = globs.map((glob) => createSingleGlobMatcher(glob.replace(/\/+$/, "")));
  return (path) => matchers.some((matches) => matches(path));
}

function createSingleGlobMatcher(rawGlob: string): Matcher {
  const isAnchored = rawGlob.includes("/");
  const glob = rawGlob.replace(/^\.?\//, "") || "**";
  const [literalPrefix] = glob.split(WILDCARD, 1);
  const pattern = (isAnchored ? glob : `**/${glob}`).replace(/(?<!\\)[()]/g, "\\$&");
  let compiled: Matcher | undefined;
  return (path) => {
    // A path with glob characters, such as `app/(shop)/[id]`, also matches literally.
    if (`${path}/`.startsWith(`${glob}/`)) return true;
    // Compiling a glob is slow, and most paths can be ruled out by literalPrefix.
    if (!(isAnchored ? `${path}/`.startsWith(literalPrefix) : path.includes(literalPrefix))) return false;
    compiled ??= picomatch([pattern, `${pattern}/**`], { dot: true, nonegate: true }) as Matcher;
    return compiled(path);
  };
}
