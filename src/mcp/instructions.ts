/** Some clients show only the first 250 characters, so the first paragraph fits in them and is a complete workflow. */
export const INSTRUCTIONS = [
  "Istok tracks this repository's tasks. Before any code change call task_start (task_id, or a title). Edit, then " +
  "call task_done: it runs the checks and fails unless they pass. Stopping early: task_handoff. Lost context: resume.",

  "task_start returns the task, the rules to follow and relevant code. If there are no required checks, call " +
  "run_validate with a test command before task_done. Give task_handoff release unless you will go on. " +
  "Start a new session with resume. Not registered? project_init.",

  "Evidence: only commands run by run_validate or task_done count, not those in your own shell, and any later edit " +
  "makes a pass stale. Add a test that fails without your change: task_done runs it on the old code too. " +
  "A failure is kept: fix the code and go on in the same task. If a result says that a command is still running, " +
  "call run_wait; run_log has the full output. Use allow_unvalidated only when nothing can check the work.",

  "Memory: note findings and decisions with task_progress, since the next agent sees only what is recorded. " +
  "Use task_block when you need something from the user, and task_create for work that you find but will not do now. " +
  "Save a lasting rule or decision with context_add, and a write-up of how something works with knowledge_add.",

  "Code: search ranks code by words or symbol names; graph_neighbors shows a symbol's callers and callees. " +
  "The index keeps itself fresh.",

  "A task_id is the task's number; you need no run or lease IDs. When you work in a git worktree or another directory, " +
  "pass its absolute path as dir. Results and errors end with the next step; one written as `istok …` is a shell command.",
].join("\n\n");
