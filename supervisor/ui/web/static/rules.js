// The Rules view: each rule that counts in a workspace, and where it is written.

import { h } from "./dom.js";
import { badge, code, empty, failure, heading, list, notice, row, table, verdict } from "./parts.js";
import { ask } from "./server.js";
import { short, within } from "./words.js";

export async function rules(scope) {
  return [
    heading("Rules", "Paths, commands and hosts. For each action, the last match wins."),
    h("div.fields", {}, scope.workspacePicker),
    await ask("rules", { workspace: scope.workspace.key }).then(sections, failure),
  ];
}

function sections(found) {
  const line = (rule, shownVerdict, ...more) => row(undefined, shownVerdict,
    [rule.action, " ", rule.pattern !== null && code(rule.pattern), more],
    h("span.aside", {}, `${short(within(rule.file, found.shipped, "shipped"))}:${rule.line}`));
  const trusted = (rule) => line(rule, verdict(rule.verdict));
  const untrusted = (rule) => line(rule, rule.verdict === "allow" ? badge("held back") : verdict(rule.verdict),
    rule.agent && ` for ${rule.agent}`);
  const section = (title, rows) => [h("h2", {}, title),
    rows.length ? table(["Verdict", "Rule", "From"], rows) : empty("No rules, so the profile's level decides.")];
  const paths = (title, items) => items.length > 0 && [h("h2", {}, title), list(items.map(code))];
  return [
    found.notices.map((text) => notice(text)),
    h("p.lead", {}, "To change them, edit ", found.files.map((file, index) => [index > 0 && " or ", code(short(file))]), "."),
    section("Every agent", found.rules.map(trusted)),
    found.untrusted.length > 0 && section("Not trusted, so these can only tighten", found.untrusted.map(untrusted)),
    [...Map.groupBy(found.agents, (rule) => rule.agent)].map(([agent, own]) => section(`Added for ${agent}`, own.map(trusted))),
    paths("Also guarded as keys", found.keys),
    paths("Not guarded as keys", found.not_keys),
  ];
}
