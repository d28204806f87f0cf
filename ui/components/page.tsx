import { ChevronRight } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useScrollRestoration } from "../lib/use_scroll_restoration.ts";
import "./page.css";

export interface Breadcrumb {
  label: string;
  href: string;
}

interface PageProps {
  title: string;
  breadcrumbs?: Breadcrumb[];
  actions?: ComponentChildren;
  toolbar?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, breadcrumbs = [], actions, toolbar, children }: PageProps): VNode {
  const windowTitle = [title, breadcrumbs[0]?.label, "Istok"].filter(Boolean).join(" · ");
  useLayoutEffect(() => void (document.title = windowTitle), [windowTitle]);
  return (
    <>
      <header class="page-header">
        <nav class="inline grow" aria-label="Breadcrumb">
          {breadcrumbs.map(({ label, href }) => (
            <span key={href} class="inline muted">
              <a class="link truncate" href={href}>{label}</a>
              <ChevronRight />
            </span>
          ))}
          <h1 class="truncate">{title}</h1>
        </nav>
        {actions}
      </header>
      {toolbar && <div class="page-toolbar inline wrap">{toolbar}</div>}
      <div class="page-body" tabIndex={0} ref={useScrollRestoration("page")}>{children}</div>
    </>
  );
}

/** A centered content column with an optional sidebar. */
export function PageLayout({ aside, children }: { aside?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <div class="page-layout">
      <div class="stack loose grow">{children}</div>
      {aside && <aside class="stack loose">{aside}</aside>}
    </div>
  );
}

export function Headline({ title, children }: { title: ComponentChildren; children?: ComponentChildren }): VNode {
  return (
    <div class="stack">
      <h2 class="headline">{title}</h2>
      {children && <div class="inline wrap">{children}</div>}
    </div>
  );
}
