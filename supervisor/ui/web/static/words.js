// Paths, numbers and times as the page writes them.

let home = "";
export const setHome = (path) => (home = path);

export const within = (path, folder, prefix) =>
  folder && `${path}/`.startsWith(`${folder}/`) ? prefix + path.slice(folder.length) : path;
export const short = (path) => within(path, home, "~");
export const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const TIME = new Intl.DateTimeFormat([], {
  month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23",
});
export const when = (seconds) => TIME.format(seconds * 1000);
