// What lasts beyond a session: stored grants, rules and the selected profile.

import { badge, code, empty, facts, fill, h, heading, list, row, table, toast } from "./dom.js";
import { scope, short, within, workspacePicker } from "./scope.js";
import { act, ask } from "./server.js";

const TONES = { allow: "good", go: "good", ask: "warn", deny: "bad" };
const verdict = (text) => badge(text, TONES[text.split(",")[0]]);
const notice = (...text) => h("p.notice", {}, text);

export async function grants(redraw) {
  const { grants: stored } = await ask("grants");
  const remove = async (grant) => {
    await act("revoke", { id: grant.id }).finally(redraw);
    toast(`Removed: ${grant.action} ${short(grant.place)}`);
  };
  const rows = stored.map((grant) => row(
    badge(grant.answer, "good"),
    [grant.action, " ", code(short(grant.place)), grant.cwd && [" in ", code(short(grant.cwd))]],
    grant.routine ? `routine ${grant.routine}` : grant.agent || "every agent",
    h("button.danger", { "aria-label": `Remove ${grant.action} ${grant.place}`, onclick: () => remove(grant) }, "Remove")));
  return [
    heading("Grants", "Answers that outlast a session. Running sessions lose a removed one at once."),
    rows.length ? table(["Answer", "Allows", "For", "Remove"], rows) : empty("No grant is stored."),
  ];
}

export async function rules(redraw) {
  const top = [heading("Rules", "Paths, commands and hosts. For each action, the last match wins."),
    h("div.fields", {}, workspacePicker(redraw))];
  const found = await ask("rules", { workspace: scope.workspace }).catch((error) => error);
  if (found instanceof Error) return [top, h("p.notice.bad", {}, found.message)];
  const line = (rule) => row(verdict(rule.verdict), [rule.action, " ", rule.pattern !== null && code(rule.pattern)],
    h("span.aside", {}, `${short(within(rule.file, found.shipped, "shipped"))}:${rule.line}`, rule.bound && " (can only tighten)"));
  const agents = [...new Set(["", ...found.rules.map((rule) => rule.agent)])];
  const section = (agent) => {
    const rows = found.rules.filter((rule) => rule.agent === agent).map(line);
    return [h("h2", {}, agent ? `Added for ${agent}` : "Every agent"),
      rows.length ? table(["Verdict", "Rule", "From"], rows) : empty("No rules, so the profile's level decides.")];
  };
  const paths = (title, items) => items.length > 0 && [h("h2", {}, title), list(items.map(code))];
  return [
    top, found.notices.map((text) => notice(text)),
    h("p.lead", {}, "To change them, edit ", found.files.map((file, index) => [index > 0 && " or ", code(short(file))]), "."),
    agents.map(section), paths("Also guarded as keys", found.keys), paths("Not guarded as keys", found.not_keys),
  ];
}

export async function profiles(redraw) {
  const top = [heading("Profiles", "How much new sessions do unasked. A running session keeps the profile that it started with."),
    h("div.fields", {}, workspacePicker(redraw))];
  const found = await ask("profiles", { workspace: scope.workspace }).catch((error) => error);
  if (found instanceof Error) return [top, h("p.notice.bad", {}, found.message)];
  const pane = h("div.preview");
  const show = (profile) => fill(pane, preview(profile, found.selected, redraw));
  const first = found.profiles.find((profile) => profile.name === found.selected) ?? found.profiles[0];
  const option = (profile) => h("label", {},
    h("input", { type: "radio", name: "profile", value: profile.name, checked: profile === first, onchange: () => show(profile) }),
    h("b", {}, profile.name), profile.name === found.selected ? badge("Selected", "good") : h("span.aside", {}, profile.terms.level));
  show(first);
  return [top, found.problem && h("p.notice.bad", {}, found.problem),
    h("div.split", {}, h("div.panel.options", { role: "radiogroup", "aria-label": "Profile" }, found.profiles.map(option)), pane)];
}

function preview(profile, selected, redraw) {
  const select = async () => {
    await act("select_profile", { name: profile.name });
    const here = (await ask("profiles", { workspace: scope.workspace })).selected;
    toast(`New sessions use ${profile.name}${here === profile.name ? "." : `, but this project's own file selects ${here}.`}`);
    await redraw();
  };
  const needsTerminal = profile.warnings.length > 0;
  const cells = profile.matrix.map(([action, cell, now]) => row(action, [verdict(cell), cell !== now && h("span.aside", {}, ` now: ${now}`)]));
  return [
    h("div.bar", {}, h("h2", {}, profile.name),
      profile.name !== selected && h("button.primary", { disabled: needsTerminal, onclick: select }, "Use this profile")),
    h("p.lead", {}, profile.description),
    needsTerminal && profile.name !== selected && notice(profile.warnings.join(" "),
      " Such a profile can be selected only at a terminal: ", code(`stopline policy set ${profile.name}`)),
    facts([...Object.entries(profile.terms), ["instructions", profile.instructions.join(" ")], ["what changes", list(profile.differences)]]),
    table(["Action", "Verdict"], cells),
  ];
}
