// The Grants view: the answers that are remembered, and removing one.

import { h } from "./dom.js";
import { toast } from "./messages.js";
import { badge, code, empty, heading, notice, row, table } from "./parts.js";
import { act, ask } from "./server.js";
import { settle } from "./settle.js";
import { short } from "./words.js";

export async function grants(scope, redraw) {
  const { grants: found, silent } = await ask("grants");
  const remove = async (grant, event) => {
    if (event.detail > 1) return; // By the second click of a slow double click, another row has settled here.
    settle(event.target);
    await act("revoke", { id: grant.id, session: grant.session }).finally(redraw);
    toast(`Removed: ${grant.action} ${short(grant.place)}`);
  };
  const rows = found.map((grant) => row(`${grant.session} ${grant.id}`,
    badge(grant.answer, "good"),
    [grant.action, " ", code(short(grant.place)), grant.cwd && [" in ", code(short(grant.cwd))]],
    holder(grant),
    h("button.danger", {
      "aria-label": `Remove ${grant.action} ${grant.place}`, "data-settles": true, onclick: (event) => remove(grant, event),
    }, "Remove")));
  return [
    heading("Grants", "Remembered answers: for a running session's task, or stored. Sessions lose a removed one at once."),
    silent.map((label) => notice("Session ", code(label), " does not answer, so its task grants are not listed. Is it suspended?")),
    rows.length ? table(["Answer", "Allows", "For", "Remove"], rows) : empty("There are no grants."),
  ];
}

function holder(grant) {
  if (grant.session) return ["session ", code(grant.session_label)];
  if (grant.project) return ["project ", code(short(grant.project))];
  return grant.routine ? `routine ${grant.routine}` : grant.agent || "every agent";
}
