// The Changes view: what a session changed, and taking it back.

import { choose, chosen } from "./address.js";
import { h } from "./dom.js";
import { confirmed, toast } from "./messages.js";
import { badge, code, empty, entry, failure, heading, list, picker, row, table } from "./parts.js";
import { act, ask } from "./server.js";
import { counted, short, when, within } from "./words.js";

const TONES = { created: "good", changed: "warn", deleted: "bad" };
const LINE_STYLES = { "+": "added", "-": "removed", "@": "hunk" };
const opened = new Set();

export async function changes(scope, redraw) {
  // An undo is a session too, and undoing that puts the agent's changes back. So it is shown only when picked.
  const session = scope.session ?? scope.workspace.sessions.find((each) => !each.is_undo);
  // The listing tells of whatever keeps a session's record from being read.
  const { checkpoints = [] } = session ? await ask("checkpoints", { session: session.id }).catch(() => ({})) : {};
  const keyOf = (checkpoint) => `${session.id}.${checkpoint.number}`;
  const start = checkpoints.find((each) => keyOf(each) === chosen("since"));
  const options = checkpoints.map((each) => [keyOf(each), `${each.number} · ${when(each.time)} · ${each.label}`]);
  const sincePicker = picker("Since", [["", "The session's start"], ...options], start ? keyOf(start) : "", (since) => {
    choose({ since });
    return redraw();
  });
  return [
    heading("Changes", "The files that a session changed. Undo leaves alone what has changed since, and can itself be undone."),
    h("div.fields", {}, scope.workspacePicker, scope.sessionPicker("Latest session"), options.length > 0 && sincePicker),
    session ? await listing(session, start, scope.workspace, redraw).catch(failure) : empty("No session has run in this workspace."),
  ];
}

const spanOf = (session, start) => ({ session: session.id, since: String(start?.number ?? "") });
const since = (start) => (start ? ` since checkpoint ${start.number}` : "");

async function listing(session, start, workspace, redraw) {
  const { changes: found, count, undoable, running } = await ask("changes", spanOf(session, start));
  const unkept = writers(await ask("writers", spanOf(session, start)), workspace);
  if (!count) return unkept || empty("Session ", code(session.label), ` changed no files${since(start)}.`);
  const undoButton = (label, change, isPossible) =>
    h("button.danger", { disabled: !isPossible, onclick: () => undo(session, start, change, redraw) }, label);
  const rows = found.map(async (change) => {
    const key = `${session.id} ${change.key}`;
    const body = opened.has(key) && [
      await diff(session, start, change).catch(failure),
      h("div.buttons", {}, undoButton("Undo this", change.key, !change.is_undone)),
    ];
    return entry(key, opened, redraw, summary(change, workspace), body);
  });
  return [
    h("div.bar", {},
      h("span", {}, counted(count, "change"), " by session ", code(session.label), since(start), running && " so far. It still runs."),
      undoButton("Undo all", "", undoable > 0 || found.some((change) => change.left))),
    h("div.panel", {}, await Promise.all(rows)),
    count > found.length && h("p.lead", {}, `The first ${found.length} are listed; `, code("stopline diff --names"), " lists all."),
    unkept,
  ];
}

const relativeTo = (workspace) => (path) => code(short(within(path, workspace.path, ".")).replace(/^\.\//, ""));

function writers({ totals, strays, count }, workspace) {
  const relative = relativeTo(workspace);
  return totals.length > 0 && [
    h("h2", {}, "Dependencies, builds and caches"),
    h("p.lead", {}, "Undo keeps no copy of these."),
    table(["Folder", "What happened"], totals.map((each) => row(each.folder + each.text, relative(each.folder), each.text))),
    count > 0 && [
      h("h2", {}, "Changed there by something other than a package manager or build tool"),
      table(["Change", "File", "By"], strays.map((each) =>
        row(each.path, badge(each.action, TONES[each.action]), relative(each.path), each.program))),
    ],
    count > strays.length && h("p.lead", {}, `The first ${strays.length} are listed; `, code("stopline diff --names"), " lists all."),
  ];
}

function summary(change, workspace) {
  const relative = relativeTo(workspace);
  return [
    badge(change.action, change.is_undone ? "" : TONES[change.action]),
    h(change.is_undone ? "span.what.undone" : "span.what", {}, change.source && [relative(change.source), " → "], relative(change.path)),
    change.kind !== "file" && h("span.aside", {}, change.kind),
    change.is_undone && h("span.state", {}, badge("Undone")),
    change.left && [h("span.state", {}, badge("Left alone", "warn")), h("span.by", {}, change.left)],
  ];
}

async function diff(session, start, change) {
  const { lines, cut } = await ask("diff", { ...spanOf(session, start), change: change.key });
  return [
    lines.length > 0 && h("pre.diff", {}, lines.map((line) => h("span", { class: LINE_STYLES[line[0]] }, `${line}\n`))),
    cut && h("p.lead", {}, code("stopline diff"), " shows the rest."),
  ];
}

const remarks = (report) => [report.left.length > 0 && h("h3", {}, "Left alone"), list(report.left.map(code)), list(report.notes)];

async function undo(session, start, change, redraw) {
  const what = { ...spanOf(session, start), change };
  const plan = await ask("undo_preview", what);
  const question = plan.count ? `Undo ${counted(plan.count, "change")}?` : "Nothing to undo";
  const whose = h("p", {}, "Session ", code(session.label), since(start), session.is_undo && " is an undo, so this puts back what it took away.");
  if (!(await confirmed(question, plan.count > 0 && "Undo", whose, list(plan.undone.map(code)), remarks(plan)))) return;
  const report = await act("undo", what);
  const outcome = `${counted(report.count, "change")} undone`;
  await redraw();
  if (report.left.length > plan.left.length) await confirmed(outcome, false, remarks(report));
  toast(`${outcome}.`);
}
