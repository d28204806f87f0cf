/** One context record and two knowledge drafts. */
export default {
  parent: "project",
  covers: [
    ...["context list", "context show", "context search", "context update", "context disable", "context delete"],
    ...["context preview", "context doctor", "knowledge list", "knowledge show", "knowledge search"],
    ...["knowledge update", "knowledge review", "knowledge promote", "knowledge supersede", "knowledge delete"],
    "knowledge export",
  ],
  async setup(sandbox) {
    const { record } = await sandbox.runJson(
      'context add "Review database migrations" --kind instruction --expires-at 30d',
    );
    const { item } = await sandbox.runJson('knowledge add "The refund ledger" --body Weekly --source refunds.md');
    const { item: successor } = await sandbox.runJson('knowledge add "The new ledger" --body Nightly');
    sandbox.samples["1f3a9c2e"] = record.id.slice(-8);
    sandbox.samples["7be04d11"] = item.id.slice(-8);
    sandbox.samples["c90a55f3"] = successor.id.slice(-8);
  },
};
