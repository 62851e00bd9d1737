// The Inbox view: the waiting cards.

import { byId, h, update } from "./dom.js";
import { confirmed, toast } from "./messages.js";
import { badge, code, command, facts, lines } from "./parts.js";
import { act } from "./server.js";
import { settle, settlingAfter } from "./settle.js";
import { short, when } from "./words.js";

const STYLES = { once: "primary", deny: "danger", cancel: "quiet" };
const PATH_FIELDS = ["also", "cwd"];

// `cards` is null while it is not known which wait.
export function showCards(cards) {
  const count = cards?.length ?? 0;
  const known = new Set(byId("cards").children);
  const focused = document.activeElement.closest(".card");
  const successor = focused?.nextElementSibling ?? byId("waiting").querySelector("h1");
  settlingAfter(() => update(byId("cards"), cards?.map(cardElement)));
  if (focused && !focused.isConnected) successor.focus({ preventScroll: true });
  for (const element of byId("cards").children) if (!known.has(element)) scrollToDanger(element.querySelector("pre"));
  byId("no-cards").hidden = !cards || count > 0;
  Object.assign(byId("count"), { hidden: !count, textContent: count });
  document.title = count ? `(${count}) Stopline` : "Stopline";
}

function scrollToDanger(box) {
  const mark = box?.querySelector("mark");
  if (mark) box.scrollTop = mark.offsetTop - box.clientHeight / 2;
}

function cardElement(card) {
  const { session } = card;
  const loss = card.rows.find((row) => row.field === "loss");
  const fact = ({ field, name, texts }) => [name, lines(PATH_FIELDS.includes(field) ? texts.map(short).map(code) : texts)];
  const button = ([choice, label]) =>
    h("button", { class: STYLES[choice], "data-settles": true, onclick: (event) => answer(card, choice, event.target) }, label);
  return h(card.is_grave ? "article.card.grave" : "article.card",
    { key: `${session.id} ${card.id}`, tabindex: -1, "aria-label": `${card.action} ${card.target}` },
    h("header", {},
      badge(card.title, card.is_grave ? "bad" : "warn"),
      h("span", {}, h("b", {}, session.agent), " in ", short(card.workspace)),
      h("span.since", {}, `since ${when(card.raised)}`)),
    h("p.session.aside", {}, named(session)),
    h("h2", {}, h("span.action", {}, card.action), " ", card.target && code(short(card.target))),
    command(card.command),
    loss && h("div.loss", {}, h("h3", {}, loss.name), lines(loss.texts)),
    facts([...card.rows.filter((row) => row !== loss).map(fact), ["A grant covers", card.place && code(short(card.place))]]),
    h("div.buttons", {}, card.choices.map(button)));
}

const named = (session) => ["Session ", code(session.label), `, started ${when(session.started)}`];

async function answer(card, choice, button) {
  if (choice === "cancel") return endSession(card);
  button.parentElement.querySelectorAll("button").forEach(settle);
  await act("answer", { session: card.session.id, card: card.id, answer: choice });
  toast(`${button.textContent}: ${card.action} ${short(card.target)}`);
}

async function endSession({ id, session }) {
  const warning = [h("p", {}, named(session)), h("p", {}, `This ends ${session.agent} and all of its processes.`)];
  if (!(await confirmed("Cancel the session?", "End the session", warning))) return;
  await act("end_session", { session: session.id, card: id });
  toast(`Ended session ${session.label}`);
}
