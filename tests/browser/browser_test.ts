// All cases are imported by one test file so that they share a browser. No case may depend on the order of the cases.
import "./cases/address.ts";
import "./cases/dispatch.ts";
import "./cases/entries.ts";
import "./cases/escaping.ts";
import "./cases/files.ts";
import "./cases/forms.ts";
import "./cases/layout.ts";
import "./cases/pages.ts";
import "./cases/review.ts";
import "./cases/runs.ts";
import "./cases/shell.ts";
import "./cases/sync.ts";
import "./cases/tasks.ts";
import "./cases/truncation.ts";
import "./cases/writes.ts";
