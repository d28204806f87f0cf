import type { Catalog, Operation } from "./framework/operation.ts";

/** The loader of each operation, keyed by command name, in the order of the help output. */
export const OPERATIONS = {
  "init": () => import("./project/init.ts"),

  "project show": () => import("./project/show.ts"),
  "project list": () => import("./project/list.ts"),
  "project rename": () => import("./project/rename.ts"),
  "project rebind": () => import("./project/rebind.ts"),
  "project config": () => import("./project/config.ts"),
  "project delete": () => import("./project/delete.ts"),
  "project restore": () => import("./project/restore.ts"),

  "task start": () => import("./task/start.ts"),
  "task done": () => import("./task/done.ts"),
  "task create": () => import("./task/create.ts"),
  "task list": () => import("./task/list.ts"),
  "task ready": () => import("./task/ready.ts"),
  "task search": () => import("./task/search.ts"),
  "task show": () => import("./task/show.ts"),
  "task diff": () => import("./task/diff.ts"),
  "task claim": () => import("./task/claim.ts"),
  "task progress": () => import("./task/progress.ts"),
  "task handoff": () => import("./task/handoff.ts"),
  "task update": () => import("./task/update.ts"),
  "task comment": () => import("./task/comment.ts"),
  "task block": () => import("./task/block.ts"),
  "task unblock": () => import("./task/unblock.ts"),
  "task approve": () => import("./task/approve.ts"),
  "task request-changes": () => import("./task/request_changes.ts"),
  "task merge": () => import("./task/merge.ts"),
  "task report": () => import("./task/report.ts"),
  "task cancel": () => import("./task/cancel.ts"),
  "task reopen": () => import("./task/reopen.ts"),
  "task delete": () => import("./task/delete.ts"),
  "task restore": () => import("./task/restore.ts"),
  "task dependency add": () => import("./task/dependency/add.ts"),
  "task dependency remove": () => import("./task/dependency/remove.ts"),
  "resume": () => import("./resume.ts"),

  "check add": () => import("./check/add.ts"),
  "check list": () => import("./check/list.ts"),
  "check approve": () => import("./check/approve.ts"),
  "check remove": () => import("./check/remove.ts"),

  "run validate": () => import("./run/validate.ts"),
  "run exec": () => import("./run/exec.ts"),
  "run wait": () => import("./run/wait.ts"),
  "run log": () => import("./run/log.ts"),
  "run tests": () => import("./run/tests.ts"),
  "run list": () => import("./run/list.ts"),
  "run show": () => import("./run/show.ts"),
  "run diff": () => import("./run/diff.ts"),
  "run heartbeat": () => import("./run/heartbeat.ts"),
  "run recover": () => import("./run/recover.ts"),
  "run finish": () => import("./run/finish.ts"),
  "run abandon": () => import("./run/abandon.ts"),
  "run validation record": () => import("./run/validation/record.ts"),
  "run validation dismiss": () => import("./run/validation/dismiss.ts"),
  "run artifact add": () => import("./run/artifact/add.ts"),
  "run artifact list": () => import("./run/artifact/list.ts"),
  "run artifact verify": () => import("./run/artifact/verify.ts"),

  "context add": () => import("./context/add.ts"),
  "context list": () => import("./context/list.ts"),
  "context show": () => import("./context/show.ts"),
  "context search": () => import("./context/search.ts"),
  "context update": () => import("./context/update.ts"),
  "context enable": () => import("./context/enable.ts"),
  "context disable": () => import("./context/disable.ts"),
  "context delete": () => import("./context/delete.ts"),
  "context restore": () => import("./context/restore.ts"),
  "context preview": () => import("./context/preview.ts"),
  "context doctor": () => import("./context/doctor.ts"),

  "knowledge add": () => import("./knowledge/add.ts"),
  "knowledge list": () => import("./knowledge/list.ts"),
  "knowledge show": () => import("./knowledge/show.ts"),
  "knowledge search": () => import("./knowledge/search.ts"),
  "knowledge update": () => import("./knowledge/update.ts"),
  "knowledge review": () => import("./knowledge/review.ts"),
  "knowledge promote": () => import("./knowledge/promote.ts"),
  "knowledge supersede": () => import("./knowledge/supersede.ts"),
  "knowledge delete": () => import("./knowledge/delete.ts"),
  "knowledge restore": () => import("./knowledge/restore.ts"),
  "knowledge export": () => import("./knowledge/export.ts"),

  "search": () => import("./search.ts"),
  "index status": () => import("./index/status.ts"),
  "index complete": () => import("./index/complete.ts"),
  "index rebuild": () => import("./index/rebuild.ts"),

  "graph symbol": () => import("./graph/symbol.ts"),
  "graph neighbors": () => import("./graph/neighbors.ts"),
  "graph callers": () => import("./graph/callers.ts"),
  "graph path": () => import("./graph/path.ts"),
  "graph impact": () => import("./graph/impact.ts"),

  "sync": () => import("./sync/run.ts"),
  "sync enable": () => import("./sync/enable.ts"),
  "sync status": () => import("./sync/status.ts"),
  "sync resolve": () => import("./sync/resolve.ts"),
  "sync repair": () => import("./sync/repair.ts"),
  "sync disable": () => import("./sync/disable.ts"),

  "ci": () => import("./ci/run.ts"),
  "export": () => import("./data/export.ts"),
  "import": () => import("./data/import.ts"),
  "backup": () => import("./data/backup.ts"),
  "gc": () => import("./data/gc.ts"),
  "secret erase": () => import("./secret/erase.ts"),
} satisfies Catalog;

export type OperationName = keyof typeof OPERATIONS;

/** Maps each command alias to its operation name. */
export const ALIASES: Record<string, OperationName> = {
  "project init": "init",
  "project current": "project show",
  "status": "resume",
  "knowledge read": "knowledge show",
};

export async function loadOperation(name: OperationName): Promise<Operation> {
  return (await OPERATIONS[name]()).default as Operation;
}
