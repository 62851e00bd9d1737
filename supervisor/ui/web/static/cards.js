// The waiting cards.

import { badge, byId, code, confirmed, facts, h, list, toast } from "./dom.js";
import { KINDS, short } from "./scope.js";
import { act } from "./server.js";

// A card that has just appeared or moved takes no click: that click was aimed at what was there before.
const SETTLE_MS = 400;
const GRAVE = ["destructive", "protected", "stop_line", "key"];
const CHOICES = {
  once: "Allow once", task: "Allow for this task", always: "Always allow", exact: "Always allow exactly this",
  routine: "Allow for this routine", redacted: "Give a redacted copy", deny: "Deny", cancel: "Cancel the session",
};
const STYLES = { once: "primary", deny: "danger", cancel: "quiet" };

const shown = new Map();
const keyOf = (card) => `${card.session} ${card.id}`;

export function showCards(cards) {
  const waiting = new Set(cards.map(keyOf));
  const tops = new Map([...shown.values()].map((element) => [element, element.getBoundingClientRect().top]));
  for (const [key, element] of shown) {
    if (waiting.has(key)) continue;
    if (element.contains(document.activeElement)) {
      (element.nextElementSibling ?? byId("waiting").querySelector("h1")).focus({ preventScroll: true });
    }
    element.remove();
    shown.delete(key);
  }
  for (const card of cards.filter((each) => !shown.has(keyOf(each)))) {
    shown.set(keyOf(card), byId("cards").appendChild(cardElement(card)));
  }
  for (const element of shown.values()) {
    if (tops.get(element) !== element.getBoundingClientRect().top) settle(element);
  }
  byId("no-cards").hidden = cards.length > 0;
  Object.assign(byId("count"), { hidden: !cards.length, textContent: cards.length });
  document.title = cards.length ? `(${cards.length}) Stopline` : "Stopline";
}

function settle(element) {
  const disable = (state) => element.querySelectorAll("button").forEach((button) => (button.ariaDisabled = state));
  disable("true");
  clearTimeout(element.settling);
  element.settling = setTimeout(disable, SETTLE_MS, "false");
}

export function highlighted(command, words = []) {
  const escaped = words.filter(Boolean).slice(0, 200).sort((a, b) => b.length - a.length)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = escaped.length ? command.split(new RegExp(`((?<!\\w)(?:${escaped.join("|")})(?!\\w))`)) : [command];
  return h("pre", {}, parts.map((part, index) => (index % 2 ? h("mark", {}, part) : part)));
}

function cardElement(card) {
  const isCommand = card.command === card.target;
  const labels = { ...CHOICES, ...Object.fromEntries(card.labels) };
  const isLasting = card.choices.some((choice) => ["task", "always", "routine"].includes(choice));
  const button = (choice) =>
    h("button", { class: STYLES[choice], onclick: (event) => answer(card, choice, event.target) }, labels[choice]);
  return h(GRAVE.includes(card.kind) ? "article.card.grave" : "article.card",
    { tabindex: -1, "aria-label": `${card.action} ${card.target}` },
    h("header", {},
      badge(KINDS[card.kind] ?? card.kind, GRAVE.includes(card.kind) ? "bad" : "warn"),
      h("span", {}, h("b", {}, card.agent), " in ", short(card.workspace || card.cwd)),
      h("span.since", {}, `since ${new Date(card.raised * 1000).toLocaleTimeString([], { timeStyle: "short" })}`)),
    h("h2", {}, h("span.action", {}, card.action), " ", !isCommand && code(short(card.target))),
    card.command && highlighted(card.command, card.highlight),
    card.loss.length > 0 && h("div.loss", {}, h("h3", {}, "What would be lost"), list(card.loss)),
    facts([
      ["Also", list(card.also.map((target) => code(short(target))))],
      ["Why", card.reason],
      ["Program", card.program],
      ["Run from", card.workspace && card.cwd !== card.workspace && code(short(card.cwd))],
      ["Safer", card.alternative],
      ["A grant covers", isLasting && card.place && code(short(card.place))],
    ]),
    h("div.buttons", {}, card.choices.map(button)));
}

async function answer(card, choice, button) {
  if (button.ariaDisabled === "true") return;
  const warning = h("p", {}, `This ends ${card.agent} and all of its processes.`);
  if (choice === "cancel" && !(await confirmed("Cancel the session?", "End the session", warning))) return;
  settle(button.closest("article"));
  await act("answer", { session: card.session, card: card.id, answer: choice });
  toast(`${button.textContent}: ${card.action} ${short(card.target).slice(0, 120)}`);
}
