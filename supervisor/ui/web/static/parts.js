// The pieces that views are made of.

import { h } from "./dom.js";

export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);
export const code = (text) => h("code", {}, text);
export const empty = (...text) => h("p.empty", {}, text);
export const notice = (...text) => h("p.notice", {}, text);
export const problem = (message) => h("p.notice.bad", { role: "alert" }, message);
export const failure = (error) => problem(error.message);
export const list = (items) => items.length > 0 && h("ul", {}, items.map((item) => h("li", {}, item)));
export const heading = (title, ...lead) => [h("h1", { tabindex: -1 }, title), h("p.lead", {}, lead)];
export const row = (key, ...cells) => h("tr", { key }, cells.map((cell) => h("td", {}, cell)));

export const table = (headings, rows) => h("table", {},
  h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))), h("tbody", {}, rows));

const TONES = { allow: "good", go: "good", ask: "warn", deny: "bad" };
export const verdict = (text) => badge(text, TONES[text.split(",")[0]]);

// A description list of the [term, content] pairs that have content.
export const facts = (pairs) => h("dl", {},
  pairs.filter(([, content]) => content).map(([term, content]) => [h("dt", {}, term), h("dd", {}, content)]));

const SHORT_LIST = 5;

// A long list scrolls in its own box, and says how long it is.
export function lines(items) {
  if (items.length === 1) return items[0];
  return items.length <= SHORT_LIST ? list(items)
    : [h("div.scrolls", { tabindex: 0 }, list(items)), h("div.aside", {}, `${items.length} lines; scroll for all`)];
}

// Each line comes in pieces, of which every second one is a dangerous word.
export const command = (pieces) => pieces.length > 0 && [
  h("pre.scrolls", {}, pieces.map((line, number) =>
    [number > 0 && "\n", line.map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece))])),
  pieces.length > SHORT_LIST && h("div.aside", {}, `${pieces.length} lines`),
];

export function picker(label, options, value, onchange) {
  const items = options.map(([key, text]) => h("option", { key, value: key, selected: key === value }, text));
  return h("label.field", { key: label }, label,
    h("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) }, items));
}

// A row that opens. Its view keeps the keys of the open ones in `opened`, and gives a body only to those.
export function entry(key, opened, redraw, summary, body) {
  const toggle = (event) => {
    event.preventDefault();
    if (!opened.delete(key)) opened.add(key);
    return redraw();
  };
  return h("details.entry", { key, open: Boolean(body) }, h("summary", { onclick: toggle }, summary), body);
}
