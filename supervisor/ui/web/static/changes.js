// The Changes view: what a session changed, and taking it back.

import { h } from "./dom.js";
import { confirmed, toast } from "./messages.js";
import { badge, code, empty, entry, failure, heading, list } from "./parts.js";
import { act, ask } from "./server.js";
import { counted, short, within } from "./words.js";

const TONES = { created: "good", changed: "warn", deleted: "bad" };
const LINE_STYLES = { "+": "added", "-": "removed", "@": "hunk" };
const opened = new Set();

export async function changes(scope, redraw) {
  // An undo is a session too, and undoing that puts the agent's changes back. So it is shown only when picked.
  const session = scope.session ?? scope.workspace.sessions.find((each) => !each.is_undo);
  return [
    heading("Changes", "The files that a session changed. Undo leaves alone what has changed since, and can itself be undone."),
    h("div.fields", {}, scope.workspacePicker, scope.sessionPicker("Latest session")),
    session ? await listing(session, scope.workspace, redraw).catch(failure) : empty("No session has run in this workspace."),
  ];
}

async function listing(session, workspace, redraw) {
  const { changes: found, count, undoable, running } = await ask("changes", { session: session.id });
  if (!count) return empty("Session ", code(session.label), " changed no files.");
  const undoButton = (label, change, isPossible) =>
    h("button.danger", { disabled: running || !isPossible, onclick: () => undo(session, change, redraw) }, label);
  const rows = found.map(async (change) => {
    const key = `${session.id} ${change.key}`;
    const body = opened.has(key) && [
      await diff(session, change).catch(failure),
      h("div.buttons", {}, undoButton("Undo this", change.key, !change.is_undone)),
    ];
    return entry(key, opened, redraw, summary(change, workspace), body);
  });
  return [
    h("div.bar", {},
      h("span", {}, counted(count, "change"), " by session ", code(session.label), running && " so far. Undo waits until it has ended."),
      undoButton("Undo all", "", undoable > 0 || found.some((change) => change.left))),
    h("div.panel", {}, await Promise.all(rows)),
    count > found.length && h("p.lead", {}, `The first ${found.length} are listed; `, code("stopline diff --names"), " lists all."),
  ];
}

function summary(change, workspace) {
  const relative = (path) => code(short(within(path, workspace.path, ".")).replace(/^\.\//, ""));
  return [
    badge(change.action, change.is_undone ? "" : TONES[change.action]),
    h(change.is_undone ? "span.what.undone" : "span.what", {}, change.source && [relative(change.source), " → "], relative(change.path)),
    change.kind !== "file" && h("span.aside", {}, change.kind),
    change.is_undone && h("span.state", {}, badge("Undone")),
    change.left && [h("span.state", {}, badge("Left alone", "warn")), h("span.by", {}, change.left)],
  ];
}

async function diff(session, change) {
  const { lines, cut } = await ask("diff", { session: session.id, change: change.key });
  return [
    lines.length > 0 && h("pre.diff", {}, lines.map((line) => h("span", { class: LINE_STYLES[line[0]] }, `${line}\n`))),
    cut && h("p.lead", {}, code("stopline diff"), " shows the rest."),
  ];
}

const remarks = (report) => [report.left.length > 0 && h("h3", {}, "Left alone"), list(report.left.map(code)), list(report.notes)];

async function undo(session, change, redraw) {
  const what = { session: session.id, change };
  const plan = await ask("undo_preview", what);
  const question = plan.count ? `Undo ${counted(plan.count, "change")}?` : "Nothing to undo";
  const whose = h("p", {}, "Session ", code(session.label), session.is_undo && " is an undo, so this puts back what it took away.");
  if (!(await confirmed(question, plan.count > 0 && "Undo", whose, list(plan.undone.map(code)), remarks(plan)))) return;
  const report = await act("undo", what);
  const outcome = `${counted(report.count, "change")} undone`;
  await redraw();
  if (report.left.length > plan.left.length) await confirmed(outcome, false, remarks(report));
  toast(`${outcome}.`);
}
