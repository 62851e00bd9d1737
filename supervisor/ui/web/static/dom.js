// Building the page. Text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), reporting(value));
    else if (value !== false && value !== undefined) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

let toastTimer;
export function toast(message, tone = "") {
  fill(byId("toast"), h("p", { class: tone }, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), 6000);
}

const reporting = (handler) => async (event) => {
  try {
    await handler(event);
  } catch (error) {
    toast(error.message, "bad");
  }
};

// Returns a function that fills `element` with what `build` gives, unless a later call has overtaken it.
export function loader(element, build) {
  let latest = 0;
  return async () => {
    const mine = ++latest;
    element.ariaBusy = "true";
    const content = await build().catch((error) => h("p.notice.bad", { role: "alert" }, error.message));
    if (mine === latest) fill(element, content).ariaBusy = "false";
  };
}

export function confirmed(title, action, ...body) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), body,
    h("div.buttons", {},
      h("button", { autofocus: true, onclick: () => dialog.close() }, action ? "Go back" : "Close"),
      action && h("button.danger", { onclick: () => dialog.close("yes") }, action)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}

export function picker(label, options, value, onchange) {
  const items = options.map(([key, text]) => h("option", { value: key, selected: key === value }, text));
  return h("label.field", {}, label, h("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) }, items));
}

export const row = (...cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)));

export const table = (headings, rows) => h("table", {},
  h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))), h("tbody", {}, rows));

export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);
export const code = (text) => h("code", {}, text);
export const empty = (...text) => h("p.empty", {}, text);
export const list = (items) => items.length > 0 && h("ul", {}, items.map((item) => h("li", {}, item)));
export const heading = (title, ...lead) => [h("h1", { tabindex: -1 }, title), h("p.lead", {}, lead)];

// A description list of the [term, content] pairs that have content.
export const facts = (pairs) => h("dl", {},
  pairs.filter(([, content]) => content).map(([term, content]) => [h("dt", {}, term), h("dd", {}, content)]));
