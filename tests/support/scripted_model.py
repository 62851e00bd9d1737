"""A model that makes the tool calls in FOLDER/script.json, one a turn, and then says FINISHED.

    scripted_model.py FOLDER PORT

It speaks enough of the engines' APIs for that, and appends each request's body to FOLDER/heard.jsonl.
"""

import json
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])
LAST_WORD = "FINISHED"


def maps_in(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from maps_in(inner)


def next_call(body, is_result):
    """None for a side request, such as for a title, which offers no way to run a command."""
    names = {each["name"] for each in maps_in(body) if isinstance(each.get("name"), str)}
    remaining = json.loads((FOLDER / "script.json").read_text())[sum(map(is_result, maps_in(body))) :]
    can_act = names & {"Bash", "bash", "run_shell_command", "exec_command", "exec"}
    return remaining[0] if remaining and can_act else None


def words():
    """An engine without tool calls takes its edits from the text."""
    text = FOLDER / "words.txt"
    return (text.read_text() if text.exists() else "") + LAST_WORD


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def claude(body, ident):
    call = next_call(body, lambda each: each.get("type") == "tool_result")
    usage = {"input_tokens": 5, "output_tokens": 5}
    if call:
        opening = {"type": "tool_use", "id": f"toolu_{ident}", "name": call[0], "input": {}}
        rest = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        opening, rest = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORD}
    message = {"id": ident, "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
    yield event("message_start", message={**message, "content": []})
    yield event("content_block_start", index=0, content_block=opening)
    yield event("content_block_delta", index=0, delta=rest)
    yield event("content_block_stop", index=0)
    yield event("message_delta", delta={"stop_reason": "tool_use" if call else "end_turn"}, usage=usage)
    yield event("message_stop")


def codex(body, ident):
    call = next_call(body, lambda each: str(each.get("type")).endswith("_call_output"))
    if call:  # Its tools are functions in a JavaScript cell.
        source = f'// @exec: {{"yield_time_ms": 120000}}\ntext(await tools.{call[0]}({json.dumps(call[1])}))'
        item = {"type": "custom_tool_call", "call_id": ident, "name": "exec", "input": source}
    else:
        content = [{"type": "output_text", "text": LAST_WORD}]
        item = {"type": "message", "id": ident, "role": "assistant", "content": content}
    yield event("response.created", response={"id": ident})
    yield event("response.output_item.done", item=item)
    usage = {"input_tokens": 5, "output_tokens": 5, "total_tokens": 10}
    yield event("response.completed", response={"id": ident, "usage": usage})


def gemini(body, ident):
    call = next_call(body, lambda each: "functionResponse" in each)
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": LAST_WORD}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield f"data: {json.dumps({'candidates': [candidate]})}\n\n"


def chat(body, ident):
    call = next_call(body, lambda each: each.get("role") == "tool")
    function = call and {"name": call[0], "arguments": json.dumps(call[1])}
    delta = (
        {"tool_calls": [{"index": 0, "id": ident, "type": "function", "function": function}]}
        if call
        else {"content": words()}
    )
    delta["role"] = "assistant"
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    yield f"data: {json.dumps({'id': ident, 'choices': [choice]})}\n\ndata: [DONE]\n\n"


SPEAKERS = {"/messages": claude, "/responses": codex, ":streamGenerateContent": gemini, "/completions": chat}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        speaker = next((each for end, each in SPEAKERS.items() if self.path.partition("?")[0].endswith(end)), None)
        if speaker is None:
            return self.send_error(404)
        body = json.loads(raw)
        with (FOLDER / "heard.jsonl").open("a") as heard:
            heard.write(json.dumps({"headers": dict(self.headers), "body": body}) + "\n")
        is_whole = speaker is chat and not body.get("stream")
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if is_whole else "text/event-stream")
        self.end_headers()
        if is_whole:
            choice = {"index": 0, "message": {"role": "assistant", "content": LAST_WORD}, "finish_reason": "stop"}
            return self.wfile.write(json.dumps({"id": "1", "choices": [choice]}).encode())
        return self.wfile.write("".join(speaker(body, uuid.uuid4().hex)).encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Model)
print("listening", flush=True)
server.serve_forever()
