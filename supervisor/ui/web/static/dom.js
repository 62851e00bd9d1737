// Building elements, and bringing the page up to date with them. Text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

const HANDLERS = ["onclick", "onchange", "oninput"];
const nodes = (children) => children.flat(Infinity).filter(Boolean).map((child) => (child instanceof Node ? child : new Text(child)));

// `key` tells `update` which element of a list this is.
export function h(tag, { key, ...attributes } = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), { key });
  if (classes.length) element.className = classes.join(" ");
  for (const [attribute, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(attribute)) element[attribute] = guarded(value);
    else if (value !== false && value !== undefined) element.setAttribute(attribute, value === true ? "" : value);
  }
  for (const child of nodes(children)) element.append(child);
  return element;
}

// A handler's failure becomes a "failure" event of the window.
const guarded = (handler) => async (event) => {
  try {
    if (event.currentTarget.ariaDisabled !== "true") await handler(event);
  } catch (error) {
    dispatchEvent(new ErrorEvent("failure", { message: error.message }));
  }
};

const identity = (node) => `${node.nodeName} ${node.key ?? node.className}`;

// Elements that are there already stay, and so do the focus, the selection, a scroll position and an open menu.
export function update(parent, ...children) {
  const old = Map.groupBy(parent.childNodes, identity);
  const pairs = nodes(children).map((fresh) => [old.get(identity(fresh))?.shift(), fresh]);
  for (const left of [...old.values()].flat()) left.remove();
  let next = parent.firstChild;
  for (const [kept, fresh] of pairs) {
    if (kept === next) next = next.nextSibling;
    else parent.insertBefore(kept ?? fresh, next);
    if (kept) makeLike(kept, fresh);
  }
}

function makeLike(kept, fresh) {
  if (kept instanceof Text) {
    if (kept.data !== fresh.data) kept.data = fresh.data;
    return;
  }
  for (const name of kept.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "aria-disabled") kept.removeAttribute(name); // That one is settle.js's.
  }
  for (const { name, value } of fresh.attributes) if (kept.getAttribute(name) !== value) kept.setAttribute(name, value);
  for (const name of HANDLERS) kept[name] = fresh[name];
  const { value } = fresh;
  update(kept, [...fresh.childNodes]);
  if (kept instanceof HTMLSelectElement && kept.value !== value) kept.value = value;
}
