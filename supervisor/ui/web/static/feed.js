// The waiting cards, for every tab. A browser opens only six connections to one address,
// so a single tab holds the stream and tells the others. When it closes, the next one takes over.

import { cardLists } from "./server.js";

const RETRY_MS = 2000;

// `show` gets the list of cards, or null while there is no stream.
export function followCards(show) {
  const tabs = new BroadcastChannel("cards");
  tabs.onmessage = ({ data }) => data !== "hello" && show(data);
  tabs.postMessage("hello");
  navigator.locks.request("cards", async () => {
    let latest;
    const tell = (cards) => {
      tabs.postMessage((latest = cards));
      show(cards);
    };
    tabs.onmessage = ({ data }) => data === "hello" && latest !== undefined && tabs.postMessage(latest);
    for (;;) {
      try {
        for await (const cards of cardLists()) tell(cards);
      } catch {
        // The same as a stream that just ends.
      }
      tell(null);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  });
}
