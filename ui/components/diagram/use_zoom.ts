import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { GraphLayout } from "./layout.ts";

/** Node labels are illegible below this zoom factor. */
const MIN_INITIAL_ZOOM = 0.8;

export interface Zoom {
  /** The ref of the scrolling element. */
  viewportRef: RefObject<HTMLDivElement | null>;
  zoom: number;
  setZoom(zoom: number): void;
}

/** Fits the graph to the viewport and centers its focused node. Later layout changes keep the zoom and scroll. */
export function useZoom(graphLayout: GraphLayout | undefined): Zoom {
  const viewportRef = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState<number>();
  useLayoutEffect(() => {
    if (!graphLayout) return;
    const { clientWidth, clientHeight } = viewportRef.current!;
    setZoom(
      Math.max(MIN_INITIAL_ZOOM, Math.min(1, clientWidth / graphLayout.width, clientHeight / graphLayout.height)),
    );
  }, [!graphLayout]);
  useLayoutEffect(() => {
    const focusedNode = viewportRef.current?.querySelector("[aria-current=true]") ??
      viewportRef.current?.querySelector("a");
    focusedNode?.scrollIntoView({ block: "center", inline: "center" });
  }, [!zoom]);
  return { viewportRef, zoom: zoom ?? 1, setZoom };
}
