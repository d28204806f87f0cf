import { Lock, Scale, Signpost, StickyNote } from "lucide-preact";
import type { ContextRecord } from "../../../src/domain/context/records.ts";
import type { Appearance } from "../../components/appearance.ts";

export const RECORD_KINDS: Record<ContextRecord["kind"], Appearance> = {
  instruction: { label: "Instruction", icon: Signpost, tone: "accent" },
  constraint: { label: "Constraint", icon: Lock, tone: "warning" },
  decision: { label: "Decision", icon: Scale, tone: "violet" },
  note: { label: "Note", icon: StickyNote, tone: "muted" },
};

export const DELIVERIES: Record<ContextRecord["delivery"], string> = {
  always: "In every claim",
  ranked: "When relevant",
  manual: "On request",
};
