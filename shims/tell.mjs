// For plugins that run inside an engine: puts one hook's message to the session's socket. A failure is thrown.
import { openSync } from "node:fs";
import { connect } from "node:net";

// The folder's own name may be too long for an address.
const address = `/proc/self/fd/${openSync(new URL(".", import.meta.url), "r")}/socket`;

export const tell = (hook_event_name, fields) =>
  new Promise((resolve, reject) => {
    const parts = [];
    const link = connect(address);
    link.on("data", (part) => parts.push(part));
    link.on("error", reject);
    link.on("close", () => resolve(Buffer.concat(parts).toString()));
    link.write(`${process.pid}\n${JSON.stringify({ hook_event_name, ...fields })}\0`);
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput ?? {})
    .catch((error) => {
      throw new Error(`stopline: refused, because Stopline could not judge this tool call: ${error.message}`);
    });
