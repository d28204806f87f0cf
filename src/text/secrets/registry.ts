// The secrets that this process knows. They are shared by all callers of `maskSecrets`, so that none can omit them.
import type { Fingerprint } from "./fingerprints.ts";
import { listEncodings } from "./values.ts";

export interface KnownSecrets {
  values: Iterable<string>;
  fingerprints: Iterable<Fingerprint>;
}

/** Reads secrets from outside the process. */
export type SecretSource = () => Partial<KnownSecrets>;

const values = new Set<string>();
const fingerprintsByDigest = new Map<string, Fingerprint>();
const unreadSources = new Map<string, SecretSource>();

/** Has `source` read before the next text is masked. A command that masks nothing never reads it. */
export function registerSecretSource(key: string, source: SecretSource): void {
  unreadSources.set(key, source);
}

/** Reads the pending sources. A value stays known after it has left its source, since it may not be revoked yet. */
export function loadKnownSecrets(): KnownSecrets {
  for (const [key, source] of unreadSources) {
    addSecrets(source());
    unreadSources.delete(key);
  }
  return { values, fingerprints: fingerprintsByDigest.values() };
}

function addSecrets(secrets: Partial<KnownSecrets>): void {
  for (const value of secrets.values ?? []) for (const encoding of listEncodings(value)) values.add(encoding);
  for (const fingerprint of secrets.fingerprints ?? []) fingerprintsByDigest.set(fingerprint.digest, fingerprint);
}
