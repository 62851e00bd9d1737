// What a session changed, and taking it back.

import { badge, code, confirmed, empty, h, heading, list, loader, toast } from "./dom.js";
import { counted, scope, sessionPicker, short, within, workspace, workspacePicker } from "./scope.js";
import { act, ask } from "./server.js";

const TONES = { created: "good", changed: "warn", deleted: "bad" };
const LINE_STYLES = { "+": "added", "-": "removed", "@": "hunk" };

export async function changes(redraw) {
  const session = scope.session || workspace().sessions[0]?.id;
  return [
    heading("Changes", "The files that a session changed. Undo leaves alone what has changed since, and can itself be undone."),
    h("div.fields", {}, workspacePicker(redraw), session && sessionPicker(redraw)),
    session ? await listing(session, redraw).catch((error) => h("p.notice.bad", {}, error.message))
      : empty("No session has run in this workspace."),
  ];
}

async function listing(session, redraw) {
  const { changes: found, count, running } = await ask("changes", { session });
  if (!count) return empty("This session changed no files.");
  const undoButton = (label, change) =>
    h("button.danger", { disabled: running, onclick: () => undo({ session, change }, redraw) }, label);
  return [
    h("div.bar", {}, h("span", {}, counted(count, "change"), running && " so far. Undo waits until the session has ended."),
      undoButton("Undo all", "")),
    h("div.panel", {}, found.map((change) => entry(session, change, undoButton("Undo this", change.key)))),
    count > found.length && h("p.lead", {}, `The first ${found.length} are listed; `, code("stopline diff --names"), " lists all."),
  ];
}

function entry(session, change, undoButton) {
  const relative = (path) => short(within(path, workspace().path, ".")).replace(/^\.\//, "");
  const body = h("div");
  const load = loader(body, async () => {
    const { lines, cut } = await ask("diff", { session, change: change.key });
    return [
      lines.length > 0 && h("pre.diff", {}, lines.map((line) => h("span", { class: LINE_STYLES[line[0]] }, `${line}\n`))),
      cut && h("p.lead", {}, code("stopline diff"), " shows the rest."),
    ];
  });
  return h("details.entry", { ontoggle: (event) => event.target.open && load() },
    h("summary", {}, badge(change.action, TONES[change.action]),
      h("span.what", {}, change.source && [code(relative(change.source)), " → "], code(relative(change.path))),
      h("span.aside", {}, change.kind)),
    body, h("div.buttons", {}, undoButton));
}

const remarks = (report) => [report.left.length > 0 && h("h3", {}, "Left alone"), list(report.left.map(code)), list(report.notes)];

async function undo(what, redraw) {
  const plan = await ask("undo_preview", what);
  const question = plan.count ? `Undo ${counted(plan.count, "change")}?` : "Nothing to undo";
  if (!(await confirmed(question, plan.count > 0 && "Undo", list(plan.undone.map(code)), remarks(plan)))) return;
  const report = await act("undo", what);
  const outcome = `${counted(report.count, "change")} undone`;
  if (report.left.length > plan.left.length) await confirmed(outcome, false, remarks(report));
  toast(`${outcome}.`);
  scope.session = what.session;
  await redraw();
}
