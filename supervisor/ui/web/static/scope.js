// The chosen workspace and session, which the views share, and the words that they share.

import { picker } from "./dom.js";
import { ask } from "./server.js";

export const scope = { home: "", workspaces: [], workspace: "", session: "" };

export const KINDS = {
  edit: "Edit", command: "Command", tool: "Tool", external: "Outside the workspace", network: "Network",
  socket: "Socket", signal: "Signal", setup: "Setup", message: "Message", destructive: "Work would be lost",
  protected: "Way out of the sandbox", stop_line: "Stop line", key: "Keys and passwords", own: "Stopline's own files",
};

export const within = (path, folder, prefix) =>
  folder && `${path}/`.startsWith(`${folder}/`) ? prefix + path.slice(folder.length) : path;
export const short = (path) => within(path, scope.home, "~");
export const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
export const when = (time) => new Date(time).toLocaleString([], {
  month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23",
});

export const workspace = () => scope.workspaces.find((each) => each.key === scope.workspace);

export async function loadScope() {
  Object.assign(scope, await ask("workspaces"));
  scope.workspace = (workspace() ?? scope.workspaces[0]).key;
  if (!workspace().sessions.some((each) => each.id === scope.session)) scope.session = "";
}

export const workspacePicker = (redraw) =>
  picker("Workspace", scope.workspaces.map((each) => [each.key, short(each.path)]), scope.workspace, (key) => {
    Object.assign(scope, { workspace: key, session: "" });
    return redraw();
  });

export function sessionPicker(onchange, ...first) {
  const options = workspace().sessions.map((each) =>
    [each.id, `${when(each.started * 1000)} · ${each.command.slice(0, 60)}${each.running ? " · running" : ""}`]);
  return picker("Session", [...first, ...options], scope.session, (id) => {
    scope.session = id;
    return onchange();
  });
}
