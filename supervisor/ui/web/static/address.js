// The view and the person's choices. They are in the address, so a reload or a link keeps them.
// An address with none, such as the printed link, starts with the latest of any tab.

export const viewName = () => location.hash.slice(1).split("?")[0];
const query = () => location.hash.split("?")[1] ?? localStorage.choices ?? "";

export const chosen = (name) => new URLSearchParams(query()).get(name) ?? "";
export const linkTo = (view) => `#${view}?${query()}`;

export function choose(changes) {
  const choices = Object.entries({ ...Object.fromEntries(new URLSearchParams(query())), ...changes });
  const changed = String(new URLSearchParams(choices.filter(([, value]) => value)));
  if (location.hash === `#${viewName()}?${changed}`) return;
  localStorage.choices = changed;
  history.replaceState(null, "", `#${viewName()}?${changed}`);
}
