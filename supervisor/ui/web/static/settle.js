// A button that has just appeared or moved takes no click: that click was aimed at what was there before.

const SETTLE_MS = 400;

export function settle(button) {
  button.ariaDisabled = "true";
  clearTimeout(button.settling);
  button.settling = setTimeout(() => (button.ariaDisabled = "false"), SETTLE_MS);
}

// For the buttons that act with no confirmation.
export function settlingAfter(change) {
  const tops = () => [...document.querySelectorAll("button[data-settles]")].map((each) => [each, each.getBoundingClientRect().top]);
  const before = new Map(tops());
  change();
  for (const [button, top] of tops()) if (before.get(button) !== top) settle(button);
}
