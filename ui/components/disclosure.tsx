import { ChevronRight } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useParameters } from "../lib/use_parameters.ts";
import "./disclosure.css";

interface DisclosureProps {
  /** Identifies the row in the URL parameter `open`, which lists the expanded rows. It must not contain a comma. */
  id: string;
  /** The rows of this page that are expanded if the URL has no `open` parameter. */
  defaultOpenIds?: string[];
  summary: ComponentChildren;
  children: ComponentChildren;
}

/** An expandable row. Its children are not rendered, and so fetch nothing, until it is expanded. */
export function Disclosure({ id, defaultOpenIds = [], summary, children }: DisclosureProps): VNode {
  const { parameters, updateParameters } = useParameters();
  const openIds = parameters.open?.split(",").filter((openId) => openId !== "none") ?? defaultOpenIds;
  const isOpen = openIds.includes(id);
  const toggleRow = (): void =>
    updateParameters({
      open: (isOpen ? openIds.filter((openId) => openId !== id) : [...openIds, id]).join() || "none",
    });
  return (
    <div class="disclosure">
      <button type="button" class="row" data-row aria-expanded={isOpen} onClick={toggleRow}>
        <ChevronRight />
        {summary}
      </button>
      {isOpen && children}
    </div>
  );
}
