import type { Role } from "../../base/actor.ts";
import { joinPath } from "../../base/paths.ts";
import type { Project } from "../../domain/project/projects.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import type { CallerCheckouts } from "../../domain/run/leases.ts";
import type { QueryScope } from "../../services/code/location.ts";
import type { ProjectScope } from "../../services/runtime/project_scope.ts";
import {
  createServiceContext,
  type ServiceContext,
  type ServiceContextOptions,
} from "../../services/runtime/service_context.ts";
import type { StoreConnection } from "../../services/runtime/store_connection.ts";
import {
  type CallerLocation,
  findCheckoutAt,
  getCallerDirectory,
  resolveCallerCheckouts,
  resolveCheckout,
  resolveProject,
  resolveProjectScope,
  resolveQueryScope,
} from "./project_resolution.ts";

export type FrontEnd = "cli" | "mcp" | "http";

/** The request settings that a front end supplies in addition to the operation's input. */
export interface OperationContextOptions extends ServiceContextOptions, CallerLocation {
  connection: StoreConnection;
  frontEnd: FrontEnd;
  role: Role;
  /** Receives primary output that must be streamed before the result, such as a followed log. */
  print?(text: string): void;
  /** Keeps the process alive after the result is printed, until `finished` (a server that it started) resolves. */
  keepAliveUntil?(finished: Promise<void>): void;
}

/** The caller of an operation: its front end, role and location. Services receive only values resolved from it. */
export interface Caller {
  readonly options: OperationContextOptions;
  readonly frontEnd: FrontEnd;
  readonly role: Role;
  /** `options.dir` as an absolute path, or else `options.cwd`. */
  readonly directory: string;
  /** Resolves `path` against `options.cwd`. */
  resolvePath(path: string): string;
  /** Resolves the project and checkout that the operation applies to. */
  resolveCheckout(): Promise<ProjectCheckout>;
  /** Resolves `reference`, or else the operation's project. The project need not have a checkout. */
  resolveProject(reference?: string): Promise<Project>;
  /** Resolves the operation's project, and its checkout if that exists. */
  resolveProjectScope(): Promise<ProjectScope>;
  /** Resolves the checkout, with `directory` as the base of relative paths. */
  resolveQueryScope(): Promise<QueryScope>;
  /** Resolves the checkouts of project `projectId` that contain `options.cwd` and `options.dir`. */
  resolveCallerCheckouts(projectId: string): Promise<CallerCheckouts>;
  findCheckoutAt(path: string): Promise<ProjectCheckout | undefined>;
}

/** The second argument of an operation's `run`. */
export type OperationContext = ServiceContext & Caller;

export function createOperationContext(options: OperationContextOptions): OperationContext {
  const context = createServiceContext(options.connection, options);
  const caller: Caller = {
    options,
    frontEnd: options.frontEnd,
    role: options.role,
    directory: getCallerDirectory(options),
    resolvePath: (path) => joinPath(options.cwd, path),
    resolveCheckout: () => resolveCheckout(context, options),
    resolveProject: (reference) => resolveProject(context, options, reference),
    resolveProjectScope: () => resolveProjectScope(context, options),
    resolveQueryScope: () => resolveQueryScope(context, options),
    // A browser is in no checkout, so it is never taken for an agent that has the same actor ID.
    resolveCallerCheckouts: async (projectId) =>
      options.frontEnd === "http" ? {} : await resolveCallerCheckouts(context, options, projectId),
    findCheckoutAt: (path) => findCheckoutAt(context, path),
  };
  // Spreading `context` would evaluate its getters once.
  return Object.assign(context, caller);
}
