// Talking to `stopline web`. The token is in this address's own storage, which no other port can read.

import { byId } from "./dom.js";

const SILENCE_MS = 7000; // The server sends a line every two seconds.

function send(path, token, options) {
  return fetch(`/api/${path}`, { ...options, headers: { Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error("stopline web does not answer. Is it still running?");
  });
}

// An old link must not lock the other tabs out, so its token is tried before it is kept.
export async function takeToken() {
  if (!location.hash.startsWith("#token=")) return;
  const token = location.hash.slice("#token=".length);
  history.replaceState(null, "", "#inbox");
  if (token === localStorage.token || (await send("workspaces", token).catch(() => null))?.status === 401) return;
  localStorage.clear();
  localStorage.token = token;
}

async function request(path, options) {
  const response = await send(path, localStorage.token, options);
  byId("locked").hidden = response.status !== 401;
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const ask = async (name, query = {}) => (await request(`${name}?${new URLSearchParams(query)}`)).json();
export const act = async (name, body) => (await request(name, { method: "POST", body: JSON.stringify(body) })).json();

// Yields the list of waiting cards each time it changes. It fails if the server falls silent.
export async function* cardLists() {
  const stopper = new AbortController();
  const watch = () => setTimeout(() => stopper.abort(), SILENCE_MS);
  let timer = watch();
  const reader = (await request("cards", { signal: stopper.signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    clearTimeout(timer);
    timer = watch();
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    const latest = lines.findLast(Boolean);
    if (latest) yield JSON.parse(latest);
  }
}
