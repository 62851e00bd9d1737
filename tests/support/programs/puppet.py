"""A server or agent with no SDK. It notes each frame in heard.jsonl, echoes requests, and prints what `say` holds."""

import json
import os
import sys

CONTENT = [{"type": "text", "text": os.environ.get("TEXT", "")}]
RESULTS = {"initialize": {"protocolVersion": 1}, "session/new": {"sessionId": "s"}, "tools/list": {"tools": []}}

with open(os.environ.get("HEARD", "heard.jsonl"), "a", buffering=1) as heard:
    for line in sys.stdin:
        heard.write(line)
        message = json.loads(line)
        if message.get("method") == "say":
            print(message["params"]["text"] * message["params"].get("times", 1), flush=True)
        elif message.get("method") == "quit":
            sys.exit(3)
        elif "method" in message and "id" in message and message["method"] != "hang":
            result = RESULTS.get(message["method"], {"content": CONTENT, "got": message.get("params")})
            if "WANTS_INPUT" in os.environ and "requestState" not in message["params"]:
                result = {"resultType": "input_required", "requestState": os.environ["WANTS_INPUT"]}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
