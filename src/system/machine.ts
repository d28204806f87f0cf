const MAX_NAME_LENGTH = 100;

/** Returns the name under which other machines see this one: ISTOK_MACHINE, or else the host name. */
export function getMachineName(): string {
  return (Deno.env.get("ISTOK_MACHINE")?.trim() || Deno.hostname()).slice(0, MAX_NAME_LENGTH).toWellFormed();
}
