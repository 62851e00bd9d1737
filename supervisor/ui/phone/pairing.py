"""Which bot speaks for this computer, and which one person may answer through it."""

import os
import pathlib
import re
import secrets
import time
import urllib.parse
from collections.abc import Callable
from typing import Any, NamedTuple

from ...base import folders, json_store
from ...base.errors import StoplineError
from . import pairing_path
from .telegram import POLL_SECONDS, Bot, TelegramError

FORMAT = 1
_REMEDY = "run `stopline phone unpair`"
PAIRING_SECONDS = 300


class Pairing(NamedTuple):
    bot: Bot
    bot_name: str
    owner: int  # a user's id, which is also that of their private chat with the bot
    owner_name: str


def phone_file(name: str) -> str:
    return os.path.join(folders.private_folder("phone"), name)


def read_store(path: str) -> dict[str, Any]:
    """Empty if the file is not there."""
    return json_store.read(path, FORMAT, dict, _REMEDY) or {}


def write_store(path: str, **fields: Any) -> None:
    json_store.write(path, FORMAT, **fields)


def load_pairing() -> Pairing | None:
    return json_store.read(pairing_path(), FORMAT, lambda kept: Pairing(**{**kept, "bot": Bot(*kept["bot"])}), _REMEDY)


def unpair() -> bool:
    """False if nothing was paired."""
    try:
        was_paired = os.path.exists(phone_file("pairing.json"))
        for name in ("pairing.json", "offset.json", "pace.json", "trouble.json"):
            pathlib.Path(phone_file(name)).unlink(missing_ok=True)
    except OSError as error:
        raise StoplineError(f"can't remove the pairing: {error}") from error
    return was_paired


def pair(bot: Bot, invite: Callable[[str, str], None], seconds: float = PAIRING_SECONDS) -> Pairing:
    """Give `invite` the bot's name and a one-time code. Whoever sends that code in a private chat is the owner."""
    _check(bot)
    name = bot.call("getMe")["username"]
    if bot.call("getWebhookInfo")["url"]:
        raise StoplineError(f"@{name} has a webhook, so it can't be polled. Give Stopline a bot of its own")
    code = secrets.token_hex(12)
    invite(name, code)
    owner, offset = _wait_for_code(bot, code, time.monotonic() + seconds)
    pairing = Pairing(bot, name, owner["id"], owner.get("username") or owner["first_name"])
    bot.call("sendMessage", chat_id=pairing.owner, text="Paired. Stopline will send waiting cards here.")
    write_store(phone_file("offset.json"), offset=offset, time=time.time())
    write_store(pairing_path(), **pairing._asdict())
    return pairing


def _check(bot: Bot) -> None:
    if not re.fullmatch(r"[0-9]+:[A-Za-z0-9_-]+", bot.token):
        raise StoplineError("that is not a bot token: @BotFather gives one as digits, a colon, then letters and digits")
    try:
        address = urllib.parse.urlsplit(bot.api)
    except ValueError as error:
        raise StoplineError(f"{bot.api!r} is not an address: {error}") from error
    is_local = address.hostname in ("127.0.0.1", "::1", "localhost")
    if address.scheme != "https" and not (address.scheme == "http" and is_local):
        raise StoplineError("the Bot API's address must use https, unless it is on this machine")


def _wait_for_code(bot: Bot, code: str, deadline: float) -> tuple[dict[str, Any], int]:
    offset, failures = None, 0
    while (left := deadline - time.monotonic()) > 0:
        try:
            updates, failures = bot.updates(offset, min(POLL_SECONDS, int(left) + 1)), 0
        except TelegramError as error:
            failures += 1
            if not error.may_pass or error.pause(failures) > left:
                raise
            time.sleep(error.pause(failures))
            continue
        for update in updates:
            offset, message = update["update_id"] + 1, update.get("message", {})
            if message.get("text") in (code, f"/start {code}") and message["chat"]["type"] == "private":
                return message["from"], offset
    raise StoplineError("nobody sent the code in time; nothing was paired")
