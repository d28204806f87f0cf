import { ZoomIn, ZoomOut } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { createLazyModuleHook } from "../use_module.ts";
import { Button } from "../button.tsx";
import { Loading } from "../states.tsx";
import type { Edge } from "./layout.ts";
import { useZoom } from "./use_zoom.ts";
import "./diagram.css";

const ZOOM_STEP = 1.25;

/** A page calls this before its data arrives, so that the module loads meanwhile. */
export const useLayoutModule = createLazyModuleHook(() => import("./layout.ts"));

export interface DiagramNode {
  id: string;
  href: string;
  isFocus?: boolean;
  content: ComponentChildren;
}

interface DiagramProps {
  label: string;
  caption: string;
  nodes: DiagramNode[];
  edges: Edge[];
}

/** A directed graph. Hovering over a node highlights its edges, and dragging the background pans the viewport. */
export function Diagram({ label, caption, nodes, edges }: DiagramProps): VNode {
  const layoutModule = useLayoutModule();
  const ids = nodes.map(({ id }) => id);
  const graphLayout = useMemo(() => layoutModule?.computeLayout(ids, edges), [
    layoutModule,
    JSON.stringify([ids, edges]),
  ]);
  const { viewportRef, zoom, setZoom } = useZoom(graphLayout);
  const [hoveredId, setHoveredId] = useState<string>();
  if (!layoutModule || !graphLayout) return <Loading />;
  const { width, height, positions, edgePaths } = graphLayout;
  return (
    <figure class="diagram" aria-label={label}>
      <div ref={viewportRef} class="diagram-view" onPointerMove={panViewport}>
        <div class="diagram-canvas" style={{ width: `${width}px`, height: `${height}px`, zoom }}>
          <svg width={width} height={height} aria-hidden="true">
            <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
              <path d="M0 0 8 4 0 8z" />
            </marker>
            {edges.map((edge, index) => (
              <path
                key={`${edge.from} ${edge.to}`}
                d={edgePaths[index]}
                marker-end="url(#arrow)"
                data-dashed={edge.isDashed}
                data-highlighted={hoveredId === edge.from || hoveredId === edge.to}
              />
            ))}
          </svg>
          {nodes.map(({ id, href, isFocus, content }) => (
            <a
              key={id}
              href={href}
              data-row
              aria-current={isFocus}
              style={{
                ...toPixels(layoutModule.NODE_SIZE),
                ...toPixels({ left: positions.get(id)!.x, top: positions.get(id)!.y }),
              }}
              onPointerEnter={() => setHoveredId(id)}
              onFocus={() => setHoveredId(id)}
              onPointerLeave={() => setHoveredId(undefined)}
            >
              {content}
            </a>
          ))}
        </div>
      </div>
      <div class="diagram-tools card">
        <Button
          kind="icon"
          icon={ZoomOut}
          label="Zoom out"
          disabled={zoom < 0.4}
          onClick={() => setZoom(zoom / ZOOM_STEP)}
        />
        <Button
          kind="icon"
          icon={ZoomIn}
          label="Zoom in"
          disabled={zoom > 1.5}
          onClick={() => setZoom(zoom * ZOOM_STEP)}
        />
      </div>
      <figcaption class="muted">{caption}</figcaption>
    </figure>
  );
}

function panViewport(
  { buttons, pointerType, movementX, movementY, currentTarget }: PointerEvent & { currentTarget: Element },
): void {
  if (buttons === 1 && pointerType === "mouse") currentTarget.scrollBy(-movementX, -movementY);
}

function toPixels(lengths: Record<string, number>): Record<string, string> {
  return Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));
}
