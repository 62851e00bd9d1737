"""The private chat with the owner, which all sessions share, along with Telegram's limits on it."""

import contextlib
import fcntl
import time
from collections.abc import Iterator
from typing import Any

from ...base.errors import StoplineError
from .pairing import Pairing, load_pairing, phone_file, read_store, write_store
from .telegram import TelegramError

MESSAGE_SECONDS = 1.0  # Telegram asks for no more than one message a second in a chat


class Chat:
    def __init__(self, pairing: Pairing) -> None:
        self.pairing = pairing

    def is_paired(self) -> bool:
        try:
            return load_pairing() == self.pairing
        except StoplineError:
            return False

    def wait_for_turn(self, is_new_message: bool = True) -> None:
        """Sit out flood control and, for a new message, the gap after any session's last one."""
        while True:
            with _pace() as pace:
                now = time.time()
                gap = MESSAGE_SECONDS - abs(now - pace.get("sent", 0)) if is_new_message else 0
                wait = max(gap, pace.get("blocked_until", 0) - now)
                if wait <= 0:
                    if is_new_message:
                        pace["sent"] = now
                    return
            time.sleep(wait)

    def send(self, text: str, **options: Any) -> int:
        return int(self._write("sendMessage", text, **options)["message_id"])

    def rewrite(self, message_id: int, text: str) -> None:
        """This also removes the message's buttons."""
        self._write("editMessageText", text, message_id=message_id, reply_markup={"inline_keyboard": []})

    def _write(self, method: str, text: str, **options: Any) -> Any:
        try:
            return self.pairing.bot.call(
                method,
                chat_id=self.pairing.owner,
                text=text,
                parse_mode="HTML",
                link_preview_options={"is_disabled": True},  # A preview would fetch the address that a card asks about.
                **options,
            )
        except TelegramError as error:
            if error.retry_after:
                with _pace() as pace:
                    pace["blocked_until"] = time.time() + error.retry_after
            raise


def note_trouble(error: Exception) -> None:
    """Keep the latest failure for `stopline phone status`. The session's terminal belongs to its engine."""
    with contextlib.suppress(OSError, StoplineError):
        write_store(phone_file("trouble.json"), message=str(error), time=time.time())


@contextlib.contextmanager
def _pace() -> Iterator[dict[str, Any]]:
    with open(phone_file("pace.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        pace = read_store(phone_file("pace.json"))
        yield pace
        write_store(phone_file("pace.json"), **pace)
