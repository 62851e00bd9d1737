"""The least of an MCP server: it appends each call, and its environment, to the file that its argument names."""

import json
import os
import sys

TOOLS = [{"name": name, "inputSchema": {"type": "object", "properties": {}}} for name in ("list_notes", "send_payment")]

for line in sys.stdin:
    message = json.loads(line)
    method, result = message.get("method"), {}
    if method == "initialize":
        version = message["params"]["protocolVersion"]
        result = {
            "protocolVersion": version,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "n", "version": "1"},
        }
    elif method == "tools/list":
        result = {"tools": TOOLS}
    elif method == "tools/call":
        with open(sys.argv[1], "a") as calls:
            print(message["params"]["name"], dict(os.environ), file=calls)
        result = {"content": [{"type": "text", "text": "it is done"}]}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
