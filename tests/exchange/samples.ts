export const toJsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export const createLink = (depends_on_id, type = "blocks") => ({ depends_on_id, type });

export const ISSUES = [
  {
    id: "sh-1",
    title: "Checkout",
    status: "open",
    priority: 0,
    issue_type: "epic",
    created_at: "2026-03-01T10:00:00+02:00",
  },
  {
    ...{ id: "sh-2", title: "Cart", status: "closed", close_reason: "Shipped", closed_at: "2026-03-04T08:00:00Z" },
    dependencies: [createLink("sh-1", "parent-child")],
  },
  {
    ...{ id: "sh-3", title: "Pay", status: "in_progress", labels: ["api"], description: "Take cards.\nAnd cash." },
    ...{ design: "One form", acceptance_criteria: "It pays", estimated_minutes: 45 },
    comments: [{ author: "kim", text: "Mind the refunds", created_at: "2026-03-02T09:00:00Z" }],
    dependencies: [createLink("sh-2"), createLink("sh-4"), createLink("sh-1", "discovered-from")],
  },
  { id: "sh-4", title: "Tax", status: "deferred" },
  { id: "sh-5", title: "Gone", status: "tombstone" },
  { _type: "memory", key: "money", value: "Amounts are in cents" },
];

export const TAGGED_TASKS = {
  master: {
    tasks: [
      {
        id: 1,
        title: "Cart",
        status: "done",
        priority: "high",
        details: "Keep it\nin a cookie",
        testStrategy: "Add two",
      },
      {
        ...{ id: "3", title: "Pay", status: "in-progress", priority: "low", dependencies: ["1"], complexity: 7 },
        subtasks: [
          { id: 1, title: "Form", status: "pending" },
          { id: 10, title: "Cards", status: "review", dependencies: [1] },
          { id: 2, title: "Receipt", status: "cancelled", dependencies: ["3.10", 120] },
        ],
      },
      { id: 120, title: "Mail", status: "deferred" },
    ],
    metadata: {},
  },
  mobile: { tasks: [{ id: 1, title: "App", status: "pending", dependencies: [3] }] },
};

export const formatMarkdown = (frontMatter, body = "") => `---\n${frontMatter}\n---\n${body}`;

export const BACKLOG = {
  "backlog/config.yml": 'statuses: ["To Do", "In Progress", "Live"]\n',
  "backlog/tasks/readme.md": "# Tasks\n",
  "backlog/tasks/back-7 - Pay.md": formatMarkdown(
    "id: BACK-7\ntitle: 'Pay: cards'\nstatus: In Progress\nassignee: @kim\nreporter: [@lee]\npriority: high\n" +
      "created_date: '2026-03-01 10:30'\nlabels:\n  - api\ndependencies: [task-7.10]\nonStatusChange: touch ran",
    `
## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Take cards.
## Not a section
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 It pays
<!-- AC:END -->

## Implementation Plan

\`\`\`md
## Nor this
\`\`\`

## Comments

<!-- COMMENTS:BEGIN -->
author: @kim
created: 2026-03-02 09:00
---
Mind the refunds
---
<!-- COMMENTS:END -->
`,
  ),
  "backlog/tasks/back-7.1 - Form.md": formatMarkdown("id: 7.1\ntitle: Form\nstatus: Live\nparent_task_id: 7"),
  "backlog/tasks/back-7.10 - Bank.md": formatMarkdown(
    "id: 7.10\ntitle: Bank\nstatus: To Do\nparent_task_id: task-007",
    "Call it.",
  ),
  "backlog/completed/back-2 - Cart.md": formatMarkdown("id: BACK-2\ntitle: Cart\nstatus: Done"),
  "backlog/drafts/draft-7 - Gifts.md": formatMarkdown("id: DRAFT-7\ntitle: Gifts\nstatus: To Do"),
  "backlog/archive/tasks/back-7 - Old.md": formatMarkdown("id: BACK-7\ntitle: Old idea\nstatus: To Do"),
  "backlog/decisions/decision-1 - Cents.md": formatMarkdown(
    "id: decision-1\ntitle: Cents\nstatus: accepted",
    "Count in cents.",
  ),
  "backlog/docs/guides/doc-1 - Setup.md": formatMarkdown("id: doc-1\ntitle: Setup", "Install it."),
};
