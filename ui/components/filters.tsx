import { type LucideIcon, Search, X } from "lucide-preact";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { useParameters } from "../lib/use_parameters.ts";
import "./filters.css";

export interface Choice {
  /** The empty string selects the default. */
  value: string;
  label: string;
  icon?: LucideIcon;
  count?: number;
}

interface FilterProps {
  label: string;
  /** The name of the URL query parameter that holds the value. */
  parameter: string;
  choices: Choice[];
}

/** `clears` names the parameters that belong to one tab. */
export function Tabs({ label, parameter, choices, clears = [] }: FilterProps & { clears?: string[] }): VNode {
  const clearedParameters = Object.fromEntries(clears.map((name) => [name, undefined]));
  const { parameters, buildLink } = useParameters();
  return (
    <nav class="tabs" aria-label={label}>
      {choices.map(({ value, label, icon: Icon, count }) => (
        <a
          key={value}
          href={buildLink({ ...clearedParameters, [parameter]: value })}
          aria-current={value === (parameters[parameter] ?? "")}
        >
          {Icon && <Icon />}
          {label}
          {!!count && <span class="muted">{count}</span>}
        </a>
      ))}
    </nav>
  );
}

export function SelectFilter({ label, parameter, choices }: FilterProps): VNode {
  const { parameters, navigate } = useParameters();
  return (
    <select
      class="control"
      aria-label={label}
      value={parameters[parameter] ?? ""}
      onChange={(event) => navigate({ [parameter]: event.currentTarget.value })}
    >
      {choices.map(({ value, label }) => <option key={value} value={value}>{label}</option>)}
    </select>
  );
}

/** A filter that a link has set, and that has no control of its own. */
export function FilterChip({ label, parameter }: Omit<FilterProps, "choices">): VNode {
  return (
    <a class="button" href={useParameters().buildLink({ [parameter]: undefined })} aria-label={`Clear: ${label}`}>
      {label}
      <X />
    </a>
  );
}

/** Adds one history entry for each search, and not one for each keystroke. */
export function SearchFilter({ label, parameter = "q" }: { label: string; parameter?: string }): VNode {
  const { parameters, navigate } = useParameters();
  const value = parameters[parameter] ?? "";
  const typedValue = useRef<string>(undefined);
  const handleInput = (text: string): void => {
    navigate({ [parameter]: text }, typedValue.current === value);
    typedValue.current = text;
  };
  return <SearchBox label={label} value={value} onInput={handleInput} onBlur={() => typedValue.current = undefined} />;
}

interface SearchBoxProps {
  label: string;
  value: string;
  onInput(value: string): void;
  onEnter?(event: KeyboardEvent): void;
  onBlur?(): void;
}

export function SearchBox({ label, value, onInput, onEnter, onBlur }: SearchBoxProps): VNode {
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }): void => {
    if (event.key === "Enter" && onEnter) onEnter(event);
    else if (event.key === "Enter" || event.key === "Escape") event.currentTarget.blur();
  };
  return (
    <label class="control search-box">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
        onBlur={onBlur}
      />
    </label>
  );
}
