// The chosen workspace and session, which the views share.

import { choose, chosen } from "./address.js";
import { picker } from "./parts.js";
import { ask } from "./server.js";
import { setHome, short, when } from "./words.js";

export async function loadWorkspaces() {
  const { home, workspaces } = await ask("workspaces");
  setHome(home);
  return workspaces;
}

export async function loadScope(redraw) {
  const workspaces = await loadWorkspaces();
  const workspace = workspaces.find((each) => each.key === chosen("workspace")) ?? workspaces[0];
  const session = workspace.sessions.find((each) => each.id === chosen("session"));
  choose({ workspace: workspace.key }); // Or a session that starts elsewhere could change the default.
  const label = (each) => `${when(each.started)} · ${each.label.slice(0, 80)}${each.running ? " · running" : ""}`;
  const change = (choices) => {
    choose(choices);
    return redraw();
  };
  return {
    workspace,
    session,
    workspacePicker: picker("Workspace", workspaces.map((each) => [each.key, short(each.path)]), workspace.key,
      (key) => change({ workspace: key, session: "" })),
    sessionPicker: (none) => picker("Session", [["", none], ...workspace.sessions.map((each) => [each.id, label(each)])],
      session?.id ?? "", (id) => change({ session: id })),
  };
}
