// Switching between the views, and keeping the shown one and the cards live.

import { linkTo, viewName } from "./address.js";
import { showCards } from "./cards.js";
import { changes } from "./changes.js";
import { byId, h, update } from "./dom.js";
import { followCards } from "./feed.js";
import { grants } from "./grants.js";
import { toast } from "./messages.js";
import { failure } from "./parts.js";
import { permissions } from "./permissions.js";
import { profiles } from "./profiles.js";
import { rules } from "./rules.js";
import { loadScope, loadWorkspaces } from "./scope.js";
import { takeToken } from "./server.js";
import { settlingAfter } from "./settle.js";

// Each takes the scope and `redraw`, asks the server, and returns its whole content.
const VIEWS = new Map(Object.entries({ permissions, changes, grants, rules, profiles }));
const REFRESH_MS = 1000;
const REST_FACTOR = 4; // A view that is slow to make is made less often.

let latestDraw = 0;
let timer;

async function redraw() {
  const mine = ++latestDraw;
  const started = performance.now();
  const view = VIEWS.get(viewName());
  clearTimeout(timer);
  const content = view && (await loadScope(redraw).then((scope) => view(scope, redraw)).catch(failure));
  if (mine !== latestDraw) return;
  settlingAfter(() => update(byId("view"), view && h("div", { key: viewName() }, content)));
  byId("view").ariaBusy = "false";
  for (const link of document.querySelectorAll("nav a")) link.hash = linkTo(link.dataset.view);
  const rest = Math.max(REFRESH_MS, REST_FACTOR * (performance.now() - started));
  if (view) timer = setTimeout(() => document.hidden || redraw(), rest);
}

async function route() {
  await takeToken();
  const name = VIEWS.has(viewName()) ? viewName() : "inbox";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.dataset.view === name ? "page" : null;
  settlingAfter(() => {
    byId("waiting").hidden = name !== "inbox";
    update(byId("view"));
  });
  byId("view").ariaBusy = "true";
  redraw();
}

function showFeed(cards) {
  const state = cards ? "Live" : "Offline";
  Object.assign(byId("link"), { textContent: state, className: `link ${state.toLowerCase()}` });
  if (cards) byId("locked").hidden = true;
  showCards(cards);
}

addEventListener("failure", (event) => toast(event.message, "bad"));
addEventListener("hashchange", route);
document.addEventListener("visibilitychange", () => document.hidden || redraw());
await route();
await loadWorkspaces().catch(() => {}); // For the home folder. The feed shows if the server is gone.
followCards(showFeed);
