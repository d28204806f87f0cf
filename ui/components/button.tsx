import type { LucideIcon } from "lucide-preact";
import type { VNode } from "preact";
import "./button.css";

export interface ButtonProps {
  label: string;
  icon?: LucideIcon;
  /** The kind `icon` hides the label. */
  kind?: "plain" | "primary" | "danger" | "icon";
  shortcut?: string;
  disabled?: boolean;
  /** If onClick is omitted, the button submits its form. */
  onClick?(event: MouseEvent): void;
}

export function Button({ label, icon: Icon, kind = "plain", shortcut, disabled, onClick }: ButtonProps): VNode {
  return (
    <button
      type={onClick ? "button" : "submit"}
      class={`button ${kind}`}
      aria-label={label}
      title={shortcut ? `${label} (${shortcut})` : label}
      disabled={disabled}
      onClick={onClick}
    >
      {Icon && <Icon />}
      {kind !== "icon" && <span class={Icon && "wide-only"}>{label}</span>}
    </button>
  );
}
