/** The gallery. The first example opens the page. */

import type { Source, Tab } from "./engine/protocol";

export interface Example {
  /** Stands in links. */
  id: string;
  group: "Start here" | "Traps" | "Go further";
  title: string;
  /** Backticks mark code. */
  lesson: string;
  filter: string;
  dialect?: Source["dialect"];
  second: string;
  documents: string;
  tab?: Tab;
  target?: string;
}

const HANDBOOK = `{"title": "Asking for leave", "type": "Playbook", "tags": ["hr", "leave"], "status": "stable", "date": "2024-03-04T09:00:00Z"}
{"title": "Working from home", "type": "Playbook", "tags": ["hr"], "status": "draft", "date": "2024-12-31T10:00:00Z"}
{"title": "Travel expenses", "type": "Policy", "tags": ["hr", "finance"], "status": "stable", "date": "2024-11-18T14:30:00Z"}
{"title": "Setting up the VPN", "type": "Playbook", "tags": ["it"], "status": "stable", "date": "2025-09-12T07:45:00Z"}
{"title": "Gross margin", "type": "Metric", "tags": ["finance"], "status": "deprecated", "date": "2023-02-01T08:00:00Z"}
{"title": "Price list", "type": "Policy", "tags": ["sales"], "date": "2024-01-02T08:00:00Z"}
{"title": "Invoice for office chairs", "type": "Invoice", "tags": ["finance"], "amount": 2380, "date": "2024-02-09T11:20:00Z"}
{"title": "Invoice for paper", "type": "Invoice", "tags": ["finance"], "amount": 99.9, "date": "2024-12-31T16:05:00Z"}
`;

const PAGES = `{"title": "Contents", "page": 2}
{"title": "Installation", "page": 9}
{"title": "First steps", "page": 10}
{"title": "Troubleshooting", "page": 95}
{"title": "Index", "page": 100}
`;

const COURSES = `{"title": "Basics and mastery", "levels": [1, 9]}
{"title": "The middle course", "levels": [5]}
{"title": "A single level", "levels": 5}
{"title": "Beginners only", "levels": [1, 2]}
{"title": "Not yet graded", "levels": []}
`;

const REVIEWS = `{"title": "Reviewed by legal", "reviewer": "legal"}
{"title": "The reviewer is null", "reviewer": null}
{"title": "The field is missing"}
`;

const ORDERS = `{"title": "The order before", "order": 9007199254740992}
{"title": "The order in question", "order": 9007199254740993}
{"title": "The order after", "order": 9007199254740994}
`;

const FILES = `{"title": "Holiday calendar", "team": "hr", "level": 1}
{"title": "Salary bands", "team": "hr", "level": 4}
{"title": "Budget draft", "team": "finance", "level": 2}
{"title": "Audit report", "team": "finance", "level": 5}
`;

export const DIALECT_SAMPLES: Record<Source["dialect"], { name: string; sample: string }> = {
  filterc: { name: "filterc", sample: 'type = "Playbook" and status != "draft"' },
  langchain: { name: "LangChain", sample: '{"type": {"$nin": ["Invoice", "Metric"]}}' },
  "langchain-js": { name: "LangChain.js", sample: '{"type": {"notIn": ["Invoice"]}}' },
  "llama-index": { name: "LlamaIndex", sample: '{"filters": [\n  {"key": "type", "operator": "==", "value": "Playbook"}\n]}' },
  haystack: {
    name: "Haystack",
    sample: `{"operator": "AND", "conditions": [
  {"field": "meta.type", "operator": "==",
   "value": "Playbook"},
  {"field": "meta.status", "operator": "!=",
   "value": "draft"}
]}`,
  },
  qdrant: { name: "Qdrant", sample: '{"must": [\n  {"key": "tags", "match": {"value": "hr"}}\n]}' },
  mongodb: { name: "MongoDB", sample: '{"tags": {"$all": ["hr", "finance"]}}' },
};

export const EXAMPLES: [Example, ...Example[]] = [
  {
    id: "nothing",
    group: "Start here",
    title: "It finds nothing",
    lesson: "An agent looks for the playbooks of HR and gets none. filterc shows which clause is to blame, and offers a repair.",
    filter: '{"type": "playbook", "tags": "hr"}',
    second: '{"type": "Playbook"}',
    documents: HANDBOOK,
  },
  {
    id: "missing",
    group: "Traps",
    title: "$ne on a missing field",
    lesson: "A document without a `status` is no draft, so it matches. SQL's `<>` would lose the price list and both invoices. Compare shows the stricter filter.",
    filter: '{"status": {"$ne": "draft"}}',
    second: 'status exists and status != "draft"',
    documents: HANDBOOK,
  },
  {
    id: "nine-ten",
    group: "Traps",
    title: "9 and 10",
    lesson: 'As text, `"10"` sorts before `"9"`, so a store that compares text finds page 95 but not 10 or 100. filterc never converts: a bound in quotes fits no number.',
    filter: '{"page": {"$gt": "9"}}',
    second: "page >= 10",
    documents: PAGES,
  },
  {
    id: "last-day",
    group: "Traps",
    title: "The last day of a range",
    lesson: 'Dates are text, and `"2024-12-31T10:00:00Z"` sorts after `"2024-12-31"`. This filter for 2024 loses the two documents of New Year\'s Eve.',
    filter: 'date >= "2024-01-01" and date <= "2024-12-31"',
    second: 'date >= "2024-01-01" and date < "2025-01-01"',
    documents: HANDBOOK,
  },
  {
    id: "list-range",
    group: "Traps",
    title: "A range on a list",
    lesson: "Each bound may be met by another item. `[1, 9]` has one above 4 and one below 6, so it matches, as it does in MongoDB.",
    filter: '{"levels": {"$gt": 4, "$lt": 6}}',
    second: "levels = 5",
    documents: COURSES,
  },
  {
    id: "null",
    group: "Traps",
    title: "Null or missing",
    lesson: "Stores disagree on whether null means a stored null, a missing field or both. So null is no operand, and `$exists` says exactly what it tests.",
    filter: '{"reviewer": null}',
    second: 'reviewer != "legal"',
    documents: REVIEWS,
  },
  {
    id: "contains",
    group: "Traps",
    title: "$contains is no search",
    lesson: "`$contains` looks for whole values in a list. It never finds a part of a string.",
    filter: '{"title": {"$contains": "Invoice"}}',
    second: 'type = "Invoice"',
    documents: HANDBOOK,
  },
  {
    id: "large",
    group: "Traps",
    title: "Large integers",
    lesson: "Above 2⁵³, JavaScript and many stores round an integer to its neighbour. Here integers stay exact to 64 bits, so only the right order matches.",
    filter: "order = 9007199254740993",
    second: "order > 9007199254740992",
    documents: ORDERS,
  },
  {
    id: "model",
    group: "Go further",
    title: "What a model wrote",
    lesson: "Models borrow operators and paths from other systems. Each error comes with whole, valid filters that an agent can send instead.",
    filter: '{\n  "metadata.type": "Playbook",\n  "status": {"$nin": ["draft", "deprecated"]}\n}',
    second: 'status = "stable"',
    documents: HANDBOOK,
  },
  {
    id: "dialect",
    group: "Go further",
    title: "Another dialect",
    lesson: "The filters of LangChain, LlamaIndex, Haystack, Qdrant and MongoDB are translated whole or not at all, with a note on where the two may disagree.",
    filter: DIALECT_SAMPLES.haystack.sample,
    dialect: "haystack",
    second: 'type = "Playbook"',
    documents: HANDBOOK,
  },
  {
    id: "refusal",
    group: "Go further",
    title: "A target refuses",
    lesson: "A target is exact or refuses. An unchanged Chroma collection cannot order strings, so it gives a reason instead of wrong documents.",
    filter: 'type = "Playbook" and date >= "2025"',
    second: 'type = "Playbook"',
    documents: HANDBOOK,
    tab: "targets",
    target: "chroma-native",
  },
  {
    id: "rule",
    group: "Go further",
    title: "Is my new rule wider?",
    lesson: "One `or` in place of an `and` shows people more than before. The comparison is a proof for all possible documents, not only for these.",
    filter: 'team = "hr" or level <= 2',
    second: 'team = "hr" and level <= 2',
    documents: FILES,
    tab: "compare",
  },
];
