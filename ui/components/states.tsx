import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Query } from "../api/use_query.ts";
import { Hint } from "./hint.tsx";
import { ErrorNotice } from "./notice.tsx";
import "./states.css";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** The suggested next action. */
  hint: string;
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, hint, children }: EmptyProps): VNode {
  return (
    <div class="empty">
      <Icon />
      <h2>{title}</h2>
      <p class="muted">
        <Hint text={hint} />
      </p>
      {children}
    </div>
  );
}

export function Loading(): VNode {
  return (
    <div class="loading" role="status" aria-label="Loading" aria-busy="true">
      <i />
      <i />
      <i />
    </div>
  );
}

interface LoadedProps<Result> {
  query: Query<Result>;
  children(data: Result): ComponentChildren;
}

/** Renders the loading state, error and data of query. Any remaining data is displayed below the error. */
export function Loaded<Result>({ query: { data, error }, children }: LoadedProps<Result>): VNode {
  return (
    <>
      {error && (
        <div class="padded">
          <ErrorNotice error={error} />
        </div>
      )}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
