const REVOKE_DELAY_MS = 60_000;

/** Downloads content as a file. A direct link to the API could not send the Authorization header. */
export function saveFile(name: string, content: Blob): void {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(content) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_DELAY_MS);
}
