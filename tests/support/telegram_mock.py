"""A Bot API server on loopback, as strict as the documented one about what Stopline uses."""

import contextlib
import html
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "123456:TEST-token_for-the-mock"
OWNER = 4242


class Refusal(Exception):
    pass


class Telegram:
    def __init__(self):
        self.messages = []
        self.calls = []  # (method, time)
        self.toasts = {}
        self.conflicts = 0
        self.failures = {}  # method: the replies to give first, each (status, body)
        self.is_down = False
        self.webhook = ""
        self._updates = []
        self._last_id = 100
        self._polls = 0
        self._changed = threading.Condition()
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                parameters = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, body = mock._serve(self.path, parameters)
                with contextlib.suppress(OSError):
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write(body.encode() if isinstance(body, str) else json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.is_down = True
        self.wake()
        self._server.shutdown()
        self._server.server_close()

    def wake(self):
        """End the open poll with an update that means nothing."""
        self._push()

    def say(self, text, user=OWNER, chat=None, **fields):
        chat = {"id": chat or user, "type": "group" if chat else "private"}
        sender = {"id": user, "first_name": "Owner" if user == OWNER else "Stranger"}
        self._push(message={"from": sender, "chat": chat, "date": int(time.time()), "text": text, **fields})

    def press(self, data, user=OWNER):
        query = str(self._last_id)
        self._push(callback_query={"id": query, "from": {"id": user}, "data": data})
        return query

    def has_delivered_all(self):
        return not self._updates

    def _push(self, **update):
        with self._changed:
            self._last_id += 1
            self._updates.append({"update_id": self._last_id, **update})
            self._changed.notify_all()

    def _serve(self, path, parameters):
        _, bot, method = path.split("/")
        self.calls.append((method, time.time()))
        if self.is_down:
            return 502, "<html>Bad Gateway</html>"
        if self.failures.get(method):
            return self.failures[method].pop(0)
        try:
            if bot != f"bot{TOKEN}":
                raise Refusal(401, "Unauthorized")
            with self._changed:
                return 200, {"ok": True, "result": getattr(self, method)(**parameters)}
        except Refusal as refusal:
            return refused(*refusal.args)

    def getMe(self):
        return {"id": 123456, "is_bot": True, "username": "example_bot"}

    def getWebhookInfo(self):
        return {"url": self.webhook}

    def getUpdates(self, timeout, allowed_updates, offset=0):
        self._updates = [update for update in self._updates if update["update_id"] >= offset]
        self._polls = mine = self._polls + 1
        self._changed.notify_all()
        self._changed.wait_for(lambda: self._updates or self._polls != mine, timeout)
        if self._polls != mine:
            self.conflicts += 1
            raise Refusal(409, "Conflict: terminated by other getUpdates request")
        return list(self._updates)

    def sendMessage(self, **parameters):
        self.messages.append({**_parsed(**parameters), "message_id": len(self.messages) + 1})
        return self.messages[-1]

    def editMessageText(self, message_id, **parameters):
        self.messages[message_id - 1] = {**_parsed(**parameters), "message_id": message_id}
        return self.messages[message_id - 1]

    def answerCallbackQuery(self, callback_query_id, text):
        self.toasts[callback_query_id] = text
        return True


def refused(code, description, **parameters):
    return code, {"ok": False, "error_code": code, "description": description, "parameters": parameters}


def _parsed(chat_id, text, parse_mode=None, reply_markup=None, link_preview_options=None):
    if parse_mode == "HTML":
        text = re.sub(r"<(b|code)>([^<>]*)</\1>", r"\2", text)
        if re.search("[<>]", text):
            raise Refusal(400, "Bad Request: can't parse entities")
        text = html.unescape(text)
    rows = (reply_markup or {}).get("inline_keyboard", [])
    buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
    if not 0 < len(text.encode("utf-16-le")) // 2 <= 4096:
        raise Refusal(400, "Bad Request: message is too long")
    if any(len(data.encode()) > 64 for data in buttons.values()):
        raise Refusal(400, "Bad Request: BUTTON_DATA_INVALID")
    return {"chat": chat_id, "text": text, "buttons": buttons, "previews": link_preview_options}
