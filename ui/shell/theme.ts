import { effect, signal } from "@preact/signals";

const STORAGE_KEY = "istok.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** The theme that the user selected, or null to follow the system theme. */
const themeOverride = signal(localStorage.getItem(STORAGE_KEY));

effect(() => document.documentElement.setAttribute("data-theme", themeOverride.value ?? "system"));

/** Toggles between light and dark. Selecting the system's theme clears themeOverride. */
export function switchTheme(): void {
  const systemTheme = prefersDark.matches ? "dark" : "light";
  const nextTheme = (themeOverride.value ?? systemTheme) === "dark" ? "light" : "dark";
  themeOverride.value = nextTheme === systemTheme ? null : nextTheme;
  if (themeOverride.value) localStorage.setItem(STORAGE_KEY, themeOverride.value);
  else localStorage.removeItem(STORAGE_KEY);
}
