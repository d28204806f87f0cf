import { UsageError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { joinPath } from "../../base/paths.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { runGit, splitNulRecords } from "../../system/git/run_git.ts";
import { formatList, truncateToLine } from "../../text/format.ts";

/** The git configuration in effect in a repository, in order of increasing precedence. */
export type GitSettings = [key: string, value: string][];

export interface RemoteAddress {
  /** The repository's name for the remote, if it was given by name. */
  name: string | null;
  /** Without a password. */
  url: string;
}

const TRANSPORT_KEY_PATTERN = /^(?:(?:credential|http|url|ssh|protocol)\.|core\.(?:sshcommand|gitproxy|askpass)$)/;
const OPENSSH_PATTERN = /^\s*(?:[\w./-]*\/)?ssh(?=\s|$)/;

/** Reads the configuration of the repository at `root`, or only the user's if it has no directory. */
export async function loadGitSettings(root: string | null): Promise<GitSettings> {
  const listing = await runGit(root && statIfPresent(root) ? root : "/", ["config", "--list", "-z"]);
  return splitNulRecords(listing).map((record) => {
    const [key, ...valueLines] = record.split("\n");
    return [key, valueLines.length > 0 ? valueLines.join("\n") : "true"];
  });
}

export function getSetting(settings: GitSettings, key: string): string | undefined {
  return settings.findLast(([name]) => name === key)?.[1];
}

/**
 * Returns the variables that give the mirror the repository's transport settings, such as the token that a CI checkout
 * stores there. Variables, unlike arguments, are not visible to other users.
 */
export function buildTransportEnvironment(settings: GitSettings): Record<string, string> {
  const transportSettings = settings.filter(([key]) => TRANSPORT_KEY_PATTERN.test(key));
  // The mirror reads the user's configuration too. An empty value resets a list, so that no entry applies twice.
  const listKeys = new Set([
    "credential.helper",
    ...settings.map(([key]) => key).filter((key) => /^http\..*extraheader$/.test(key)),
  ]);
  const entries = [...listKeys.values().map((key) => [key, ""]), ...transportSettings];
  return Object.fromEntries([
    ["GIT_CONFIG_COUNT", String(entries.length)],
    ...entries.flatMap((
      [key, value],
      index,
    ) => [[`GIT_CONFIG_KEY_${index}`, key], [`GIT_CONFIG_VALUE_${index}`, value]]),
  ]);
}

/**
 * Returns the variables that make git and ssh fail where they would prompt. Without a terminal, ssh would still try
 * empty passwords, which hosts count as failed logins, so a command that is known to be OpenSSH gets `BatchMode`.
 */
export function buildNoPromptEnvironment(settings: GitSettings): Record<string, string> {
  const sshCommand = Deno.env.get("GIT_SSH_COMMAND") ?? getSetting(settings, "core.sshcommand") ??
    (Deno.env.has("GIT_SSH") ? "" : "ssh");
  return {
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    GCM_INTERACTIVE: "never",
    // OpenSSH before 8.4 ignores SSH_ASKPASS_REQUIRE.
    SSH_ASKPASS: "false",
    SSH_ASKPASS_REQUIRE: "never",
    ...OPENSSH_PATTERN.test(sshCommand) &&
      { GIT_SSH_COMMAND: sshCommand.replace(OPENSSH_PATTERN, "$& -o BatchMode=yes") },
  };
}

/** Resolves a remote's name, a URL or a path. Relative paths are resolved against `directory`, or a remote's `root`. */
export function resolveRemoteAddress(
  settings: GitSettings,
  remote: string,
  root: string,
  directory: string,
): RemoteAddress {
  const configuredUrl = findRemoteUrl(settings, remote, root);
  if (configuredUrl) return { name: remote, url: removeCredentials(configuredUrl) };
  const url = toAbsoluteUrl(remote, directory);
  if (removeCredentials(url) !== url) {
    const hint = "Use a credential helper, or add the URL with `git remote add` and give that remote's name.";
    throw new UsageError("The URL contains credentials, which would be stored in the database.", hint);
  }
  if (!url.startsWith("-") && (!url.startsWith("/") || statIfPresent(url))) return { name: null, url };
  const names = settings.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.slice(1) ?? []);
  throw new UsageError(
    `The repository has no remote "${truncateToLine(remote, 80)}". ${
      names.length > 0 ? `It has ${formatList([...new Set(names)])}.` : "It has none."
    }`,
    createHint`Add one with \`git remote add\`, or give a URL: ${citeCommand("sync enable", { remote: "URL" })}.`,
  );
}

/** Returns the URL to connect to. It is always the one that was confirmed, with the remote's current credentials. */
export function getConnectionUrl(settings: GitSettings, { name, url }: RemoteAddress, root: string | null): string {
  const currentUrl = name && findRemoteUrl(settings, name, root ?? "/");
  return currentUrl && removeCredentials(currentUrl) === url ? currentUrl : url;
}

function findRemoteUrl(settings: GitSettings, name: string, root: string): string | undefined {
  // Fetches use the push URL too, since both must reach the same repository.
  const [url] = ["pushurl", "url"].flatMap((suffix) => settings.filter(([key]) => key === `remote.${name}.${suffix}`));
  return url && toAbsoluteUrl(url[1], root);
}

/** Like git, takes text with a colon before its first slash for a URL, and other text for a path. */
function toAbsoluteUrl(url: string, directory: string): string {
  return /^[^/]+:/.test(url) ? url : joinPath(directory, url);
}

/** A token can be the user name of an HTTP URL, so that is removed too. */
function removeCredentials(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/i, "$1");
}
