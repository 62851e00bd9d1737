"""Calls to the Telegram Bot API (https://core.telegram.org/bots/api)."""

import http.client
import json
import urllib.error
import urllib.request
from typing import Any, NamedTuple

from ...base.errors import StoplineError

API = "https://api.telegram.org"
POLL_SECONDS = 50
_CALL_SECONDS = 15
_MAX_PAUSE_SECONDS = 60
_MAX_REPLY_BYTES = 16 << 20


class TelegramError(StoplineError):
    def __init__(self, description: str, code: int = 0, retry_after: float = 0) -> None:
        super().__init__(f"Telegram: {description}")
        self.code = code  # 0 when no proper reply came
        self.retry_after = retry_after

    @property
    def may_pass(self) -> bool:
        """An outage, flood control, or a second poller. Any other refusal would only be repeated."""
        return self.code in (0, 409, 429) or self.code >= 500

    def pause(self, failures: int) -> float:
        """Seconds to wait after this many failures in a row."""
        return self.retry_after or min(1 << min(failures - 1, 10), _MAX_PAUSE_SECONDS)


class Bot(NamedTuple):
    api: str
    token: str

    def __repr__(self) -> str:
        return f"Bot({self.api})"

    def call(self, method: str, **parameters: Any) -> Any:
        request = urllib.request.Request(
            f"{self.api}/bot{self.token}/{method}",
            json.dumps(parameters).encode(),
            {"Content-Type": "application/json"},
        )
        # Plain HTTP is for a server on this machine, and a proxy would see the token in its address.
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if request.type == "http" else None))
        try:
            try:
                response = opener.open(request, timeout=_CALL_SECONDS + parameters.get("timeout", 0))
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                reply = json.loads(response.read(_MAX_REPLY_BYTES))
            if reply["ok"]:
                return reply["result"]
            description, code = str(reply["description"]), int(reply["error_code"])
            retry_after = float(reply.get("parameters", {}).get("retry_after", 0))
        except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError) as error:
            description, code, retry_after = f"no proper reply from {self.api} ({error})", 0, 0
        raise TelegramError(description.replace(self.token, "[token]"), code, retry_after)

    def updates(self, offset: int | None, seconds: int = POLL_SECONDS) -> list[dict[str, Any]]:
        """Wait for news. Asking from an offset confirms all that came before it."""
        start = {} if offset is None else {"offset": offset}
        return list(self.call("getUpdates", timeout=seconds, allowed_updates=["message", "callback_query"], **start))
