import { signal } from "@preact/signals";

const STORAGE_KEY = "istok.token";

export const token = signal(localStorage.getItem(STORAGE_KEY));

// Picks up a token that another tab has stored.
addEventListener("storage", () => token.value = localStorage.getItem(STORAGE_KEY));

/** Stores the token from the URL fragment, or the one obtained for its ticket, and removes the fragment. */
export async function storeTokenFromUrl(): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const ticket = fragment.get("ticket");
  if (!ticket && !fragment.has("token")) return;
  history.replaceState(null, "", location.pathname + location.search);
  const newToken = ticket ? await redeemTicket(ticket) : fragment.get("token");
  if (!newToken || !/^[\w-]+$/.test(newToken)) return;
  if (token.peek() && token.peek() !== newToken && !await isTokenAccepted(newToken)) return;
  localStorage.setItem(STORAGE_KEY, newToken);
  token.value = newToken;
}

/** An old link must not replace the valid token that every tab shares. */
async function isTokenAccepted(candidate: string): Promise<boolean> {
  const response = await fetch("/api/home", { headers: { Authorization: `Bearer ${candidate}` } });
  return response.status !== 401;
}

async function redeemTicket(ticket: string): Promise<string | undefined> {
  const response = await fetch(`/tickets/${encodeURIComponent(ticket)}`, { method: "POST" });
  return response.ok ? (await response.json()).result.token : undefined;
}
