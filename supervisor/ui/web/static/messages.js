// Telling and asking the person.

import { byId, h, update } from "./dom.js";

const TOAST_MS = 6000;
let timer;

// It has a spot of its own in the status bar, so it never lies over a button.
export function toast(message, tone = "") {
  update(byId("toast"), h("p", { class: tone }, message));
  clearTimeout(timer);
  timer = setTimeout(() => update(byId("toast")), TOAST_MS);
}

export function confirmed(title, action, ...body) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), body,
    h("div.buttons", {},
      h("button", { autofocus: true, onclick: () => dialog.close() }, action ? "Go back" : "Close"),
      action && h("button.danger", { onclick: (event) => event.detail < 2 && dialog.close("yes") }, action)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}
