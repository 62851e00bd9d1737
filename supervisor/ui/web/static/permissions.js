// Every request of a workspace or a session, with what came of it.

import { highlighted } from "./cards.js";
import { badge, code, empty, facts, h, heading, list, loader, picker } from "./dom.js";
import { KINDS, scope, sessionPicker, short, when, workspacePicker } from "./scope.js";
import { ask } from "./server.js";

const OUTCOMES = {
  allow: "Allowed", deny: "Refused", once: "Once", task: "For the task", always: "Always", exact: "Exactly this",
  routine: "For the routine", redacted: "Redacted", cancel: "Cancelled",
};
const EVENTS = {
  card: "Cards", verdict: "Decided without a card", exec: "Programs run", connect: "Connections", change: "Changed files",
};
const TYPING_MS = 150;
const filters = { event: "", kind: "", outcome: "", text: "" };

export function permissions(redraw) {
  const results = h("div");
  const reload = loader(results, async () => {
    const rows = await page({ workspace: scope.workspace, session: scope.session, ...filters });
    return rows.length ? h("div.panel", {}, rows) : empty("No request matches.");
  });
  const filter = (label, name, options) => picker(label, [["", "All"], ...Object.entries(options)], filters[name], (value) => {
    filters[name] = value;
    return reload();
  });
  let typing;
  const search = (event) => {
    filters.text = event.target.value;
    clearTimeout(typing);
    typing = setTimeout(reload, TYPING_MS);
  };
  reload();
  return [
    heading("Permissions", "What each session asked for and did, newest first."),
    h("div.fields", {}, workspacePicker(redraw), sessionPicker(reload, ["", "All sessions"]),
      h("button", { onclick: redraw }, "Refresh")),
    h("div.fields", {}, filter("Show", "event", EVENTS), filter("Kind", "kind", KINDS), filter("Answer", "outcome", OUTCOMES),
      h("label.field", {}, "Search", h("input", { type: "search", value: filters.text, oninput: search }))),
    results,
  ];
}

async function page(query) {
  const { records, cursor } = await ask("records", query);
  let isLoading = false;
  const loadMore = async () => {
    if (isLoading) return;
    isLoading = true;
    const rows = await page({ ...query, cursor }).finally(() => (isLoading = false));
    more.replaceWith(...rows);
    rows[0]?.querySelector("summary").focus();
  };
  const more = h("button.more", { onclick: loadMore }, "Show older");
  return [...records.map(entry), ...(cursor ? [more] : [])];
}

function outcome({ event, answer, verdict }) {
  if (answer) return badge(answer === "deny" ? "Denied" : OUTCOMES[answer] ?? answer, ["deny", "cancel"].includes(answer) ? "bad" : "good");
  if (verdict === "deny") return badge(event === "card" ? "No answer" : "Refused", "bad");
  if (verdict === "ask" || event === "card") return badge("Asked", "warn");
  return badge({ start: "Started", end: "Ended" }[event] ?? "Went ahead");
}

function entry(record) {
  const command = record.command && [record.command].flat().join(" "); // A start record has a list of words.
  const subject = record.target ?? command ?? record.program ?? (record.event === "end" ? `status ${record.status}` : "");
  return h("details.entry", {},
    h("summary", {}, outcome(record),
      h("span.what", {}, record.action, " ", code(short(String(subject))), record.count > 1 && ` × ${record.count.toLocaleString()}`),
      h("span.aside", {}, KINDS[record.kind]),
      h("time.aside", { datetime: record.time }, when(record.time))),
    command && highlighted(command, record.highlight),
    facts([
      ["Target", record.target && code(record.target)],
      ["Also", list((record.also ?? []).map(code))],
      ["Why", record.reason],
      ["Would lose", list(record.loss ?? [])],
      ["Decided by", record.rule],
      ["Answered by", record.answerer],
      ["Program", record.program],
      ["Session", `${record.agent}, ${record.session}`],
    ]));
}
