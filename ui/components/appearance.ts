import type { LucideIcon } from "lucide-preact";

export type Tone = "muted" | "accent" | "good" | "warning" | "bad" | "violet";

/** The label, icon and tone that represent a state, result or kind. */
export interface Appearance {
  label: string;
  icon: LucideIcon;
  tone: Tone;
}
