// Talking to `stopline web`. The token stays in this tab's own storage, which no other port can read.

import { byId } from "./dom.js";

export function takeToken() {
  if (!location.hash.startsWith("#token=")) return false;
  sessionStorage.token = location.hash.slice("#token=".length);
  history.replaceState(null, "", "#inbox");
  return true;
}

async function request(path, options) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}` };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("stopline web does not answer. Is it still running?");
  });
  byId("locked").hidden = response.status !== 401;
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const ask = async (name, query = {}) => (await request(`${name}?${new URLSearchParams(query)}`)).json();
export const act = async (name, body) => (await request(name, { method: "POST", body: JSON.stringify(body) })).json();

// Yields the list of waiting cards each time it changes.
export async function* cardLists() {
  const reader = (await request("cards")).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    if (lines.length) yield JSON.parse(lines.at(-1));
  }
}
