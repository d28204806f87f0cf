import type { VNode } from "preact";
import { Dialog, openDialog } from "../components/dialog.tsx";
import { MODIFIER } from "../lib/use_keys.ts";
import { useCommands } from "./commands.ts";

const GENERAL_SHORTCUTS = [
  { label: "Search and commands", keys: `${MODIFIER} k` },
  { label: "Filter this page", keys: "/" },
  { label: "Next or previous row", keys: "j k" },
  { label: "Open the row", keys: "Enter" },
  { label: "Edit what is open", keys: "e" },
  { label: "Send a form", keys: `${MODIFIER} Enter` },
  { label: "Close, keeping the draft", keys: "Esc" },
];

const REVIEW_SHORTCUTS = [
  { label: "Next or previous line", keys: "j k" },
  { label: "Extend the selection", keys: "Shift j k" },
  { label: "Next or previous change", keys: ". ," },
  { label: "Next or previous file", keys: "n p" },
  { label: "Comment on the selection", keys: "c" },
  { label: "Mark the file as viewed", keys: "v" },
  { label: "Show the whole file", keys: "e" },
  { label: "Unified or split", keys: "u" },
  { label: "Approve", keys: "Shift a" },
  { label: "Request changes", keys: "Shift r" },
];

export function openShortcuts(): void {
  openDialog(<Shortcuts />);
}

export function Keys({ keys }: { keys: string }): VNode {
  return <span class="keys">{keys.split(" ").map((key) => <kbd key={key}>{key}</kbd>)}</span>;
}

function Shortcuts(): VNode {
  const pageShortcuts = document.querySelector(".review") ? REVIEW_SHORTCUTS : [];
  const globalShortcuts = [...GENERAL_SHORTCUTS, ...useCommands()]
    .filter(({ keys }) => !pageShortcuts.some((shortcut) => shortcut.keys === keys));
  const shortcuts = [...pageShortcuts, ...globalShortcuts];
  return (
    <Dialog label="Keyboard shortcuts">
      <div class="shortcuts">
        <h2>Keyboard shortcuts</h2>
        {shortcuts.map(({ label, keys }) =>
          keys && (
            <p key={label} class="inline">
              <span class="grow">{label}</span>
              <Keys keys={keys} />
            </p>
          )
        )}
      </div>
    </Dialog>
  );
}
