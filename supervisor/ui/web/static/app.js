// Switching between the views, and keeping the cards live whichever is shown.

import { showCards } from "./cards.js";
import { changes } from "./changes.js";
import { byId, fill, loader } from "./dom.js";
import { permissions } from "./permissions.js";
import { loadScope } from "./scope.js";
import { cardLists, takeToken } from "./server.js";
import { grants, profiles, rules } from "./settings.js";

const VIEWS = new Map(Object.entries({ permissions, changes, grants, rules, profiles }));
const RETRY_MS = 2000;

const currentView = () => VIEWS.get(location.hash.slice(1));

const draw = loader(byId("view"), async () => {
  const view = currentView();
  if (!view) return [];
  await loadScope();
  return view(redraw);
});

// Drawing replaces the control that has the focus, so its successor gets it.
async function redraw() {
  const label = document.activeElement.ariaLabel;
  await draw();
  const controls = [...byId("view").querySelectorAll("select")];
  if (document.activeElement !== document.body) return;
  (controls.find((control) => control.ariaLabel === label) ?? byId("view").querySelector("h1"))?.focus({ preventScroll: true });
}

function route() {
  const hash = currentView() ? location.hash : "#inbox";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === hash ? "page" : null;
  byId("waiting").hidden = hash !== "#inbox";
  fill(byId("view"));
  draw();
}

function showLink(text) {
  Object.assign(byId("link"), { textContent: text, className: `link ${text.toLowerCase()}` });
}

async function followCards() {
  while (byId("locked").hidden) {
    try {
      await loadScope();
      for await (const cards of cardLists()) {
        showLink("Live");
        showCards(cards);
      }
    } catch {
      // Shown below, as is a stream that just ends.
    }
    showLink("Offline");
    showCards([]);
    byId("no-cards").hidden = true;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

takeToken();
addEventListener("hashchange", () => (takeToken() ? location.reload() : route()));
route();
followCards();
