// The Profiles view: what each profile lets a session do, and selecting one for all projects.

import { h } from "./dom.js";
import { toast } from "./messages.js";
import { badge, code, facts, heading, list, notice, problem, row, table, verdict } from "./parts.js";
import { act, ask } from "./server.js";
import { short } from "./words.js";

let picked;

export async function profiles(scope, redraw) {
  const found = await ask("profiles");
  const named = (name) => found.profiles.find((profile) => profile.name === name);
  const shown = named(picked) ?? named(found.selected) ?? found.profiles[0];
  const pick = (name) => {
    picked = name;
    return redraw();
  };
  const option = (profile) => h("label", { key: profile.name },
    h("input", { type: "radio", name: "profile", value: profile.name, checked: profile === shown, onchange: () => pick(profile.name) }),
    h("b", {}, profile.name), profile.name === found.selected ? badge("Selected", "good") : h("span.aside", {}, profile.terms.level));
  return [
    heading("Profiles", "How much new sessions do unasked, in all projects. A running session keeps the profile that it started with."),
    found.problems.map(problem),
    found.projects.map(({ path, profile, is_trusted }) => notice(code(short(path)), " names ", h("b", {}, profile), " in its own file, ",
      is_trusted ? "which wins there." : "which is not trusted and can only lower the level and mode there.")),
    h("div.split", {},
      h("div.panel.options", { role: "radiogroup", "aria-label": "Profile" }, found.profiles.map(option)),
      h("div.preview", {}, preview(shown, shown.name === found.selected, redraw))),
  ];
}

function preview(profile, isSelected, redraw) {
  const select = async () => {
    await act("select_profile", { name: profile.name });
    toast(`New sessions use ${profile.name}.`);
    await redraw();
  };
  const needsTerminal = profile.warnings.length > 0;
  const cells = profile.matrix.map(([action, cell, now]) =>
    row(action, action, [verdict(cell), cell !== now && h("span.aside", {}, ` now: ${now}`)]));
  return [
    h("div.bar", {}, h("h2", {}, profile.name),
      !isSelected && h("button.primary", { disabled: needsTerminal, onclick: select }, "Use in all projects")),
    h("p.lead", {}, profile.description),
    needsTerminal && !isSelected && notice(profile.warnings.join(" "),
      " Such a profile can be selected only at a terminal: ", code(`stopline policy set ${profile.name}`)),
    facts([...Object.entries(profile.terms), ["instructions", profile.instructions.join(" ")], ["what changes", list(profile.differences)]]),
    table(["Action", "Verdict"], cells),
  ];
}
