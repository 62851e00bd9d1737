// The Permissions view: every request of a workspace or a session, with what came of it.

import { choose, chosen } from "./address.js";
import { h } from "./dom.js";
import { badge, code, command, empty, entry, facts, heading, lines, notice, picker } from "./parts.js";
import { ask } from "./server.js";
import { capitalized, when } from "./words.js";

const OUTCOMES = {
  allow: "Allowed", deny: "Refused", once: "Once", task: "For the task",
  project: "For the project", always: "Always", exact: "Exactly this",
  routine: "For the routine", redacted: "Redacted", cancel: "Cancelled",
};
const EVENTS = {
  card: "Cards", verdict: "Decided without a card", exec: "Programs run", tool: "Tool calls", connect: "Connections",
  use: "Secrets used", change: "Changed files",
};
const PAGE_ROWS = 100;
const TYPING_MS = 150;

const opened = new Set();
const paging = { query: "", limit: PAGE_ROWS };
let typing;

export async function permissions(scope, redraw) {
  const filters = Object.fromEntries(["event", "kind", "outcome", "text"].map((name) => [name, chosen(name)]));
  const query = { workspace: scope.workspace.key, session: scope.session?.id ?? "", ...filters };
  if (paging.query !== JSON.stringify(query)) Object.assign(paging, { query: JSON.stringify(query), limit: PAGE_ROWS });
  const found = await ask("records", { ...query, limit: paging.limit });
  const filter = (label, name, options) => picker(label,
    [["", "All"], ...Object.entries(options).map(([key, text]) => [key, capitalized(text)])], chosen(name), (value) => {
      choose({ [name]: value });
      return redraw();
    });
  const search = (event) => {
    choose({ text: event.target.value });
    clearTimeout(typing);
    typing = setTimeout(redraw, TYPING_MS);
  };
  const rows = found.rows.map((row) =>
    entry(row.key, opened, redraw, summary(row, found.kinds), opened.has(row.key) && details(row)));
  return [
    heading("Permissions", "What each session asked for and did, newest first."),
    h("div.fields", {}, scope.workspacePicker, scope.sessionPicker("All sessions")),
    h("div.fields", {}, filter("Show", "event", EVENTS), filter("Kind", "kind", found.kinds), filter("Answer", "outcome", OUTCOMES),
      h("label.field", {}, "Search", h("input", { type: "search", value: chosen("text"), oninput: search }))),
    found.damaged.map((id) =>
      notice(`The log of session ${id} has damaged lines, which are left out. `, code(`stopline log --verify ${id}`), " says where.")),
    rows.length ? h("div.panel", {}, rows, found.has_more && older(found.max_rows, redraw)) : empty("No request matches."),
  ];
}

function older(maxRows, redraw) {
  if (paging.limit >= maxRows) return h("p.empty", {}, "For older rows, narrow the filters or use ", code("stopline log"), ".");
  const showMore = () => {
    paging.limit = Math.min(2 * paging.limit, maxRows);
    return redraw();
  };
  return h("button.more", { onclick: showMore }, "Show older");
}

function outcome({ event, answer, verdict }) {
  if (answer) return badge(answer === "deny" ? "Denied" : OUTCOMES[answer] ?? answer, verdict === "deny" ? "bad" : "good");
  if (verdict === "deny") return badge(event === "card" ? "No answer" : "Refused", "bad");
  if (verdict === "hindered") return badge("Met a refusal", "warn");
  if (verdict === "waiting") return badge("Waiting", "warn");
  if (verdict === "ask") return badge(event === "asked" ? "No answer" : "Asked", "warn");
  return badge({ start: "Started", end: "Ended" }[event] ?? "Went ahead");
}

const summary = (row, kinds) => [
  outcome(row),
  h(row.command.length > 0 && !row.by ? "span.what.is-command" : "span.what", {},
    row.action, " ", code(row.subject), row.count > 1 && ` × ${row.count.toLocaleString()}`),
  h("span.aside", {}, row.event === "end" ? `status ${row.status}` : kinds[row.kind]),
  h("time.aside", {}, when(row.time)),
  row.by && h("code.by", {}, row.by),
];

const details = (row) => [command(row.command), facts(row.details.map(([name, texts]) => [name, lines(texts)]))];
