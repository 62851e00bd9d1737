import os
import stat
import subprocess
import sys

import pytest
from card_holder import started
from telegram_mock import OWNER, TOKEN, refused

from stopline.base.errors import StoplineError
from stopline.ui.phone import pairing, pairing_path
from stopline.ui.phone.telegram import Bot


def test_whoever_sends_the_code_in_private_is_the_owner(box, telegram):
    with started(box, "phone", "pair", "--api", telegram.url) as process:
        print(TOKEN, file=process.stdin, flush=True)
        link, code = process.stdout.readline(), process.stdout.readline().split()[-1]
        telegram.say("/start", user=7)
        telegram.say("/start 0123456789abcdef01234567", user=7)
        telegram.say(f"/start {code}", user=7, chat=-99)
        telegram.say(f"/start {code}")
        output = "".join(process.communicate())
    assert f"https://t.me/example_bot?start={code}" in link
    assert process.returncode == 0 and TOKEN not in output
    assert pairing.load_pairing().owner == OWNER
    assert stat.S_IMODE(os.stat(pairing_path()).st_mode) == 0o600


def test_status_and_unpair(box, paired):
    status = box.host("stopline phone status")
    assert "@example_bot is paired with Owner" in status.stdout and TOKEN not in status.output
    assert "paired already" in box.host("stopline phone pair").stderr
    assert "Unpaired" in box.setup("stopline phone unpair")
    assert "No bot is paired" in box.setup("stopline phone status")
    assert box.host(f"grep -r {TOKEN} ~/.local").status == 1


@pytest.mark.parametrize(
    ("scheme", "token", "cause"),
    [("http", "nonsense/../x", "not a bot token"), ("http", "1:wrong", "Unauthorized"), ("ftp", TOKEN, "https")],
)
def test_bad_input_pairs_nothing(box, telegram, scheme, token, cause):
    result = box.host(f"echo {token} | stopline phone pair --api {telegram.url.replace('http', scheme)}")
    assert result.status == 125 and cause in result.stderr
    assert pairing.load_pairing() is None


def test_a_bot_with_a_webhook_is_left_alone(telegram):
    telegram.webhook = "https://example.invalid/hook"
    with pytest.raises(StoplineError, match="has a webhook"):
        pairing.pair(Bot(telegram.url, TOKEN), print)


def test_the_code_expires(telegram):
    with pytest.raises(StoplineError, match="in time"):
        pairing.pair(Bot(telegram.url, TOKEN), print, seconds=0.1)
    assert pairing.load_pairing() is None


def test_an_error_never_holds_the_token(telegram):
    telegram.failures["getMe"] = [refused(404, f"Not Found: /bot{TOKEN}/getMe")]
    with pytest.raises(StoplineError, match="Not Found") as raised:
        Bot(telegram.url, TOKEN).call("getMe")
    assert TOKEN not in str(raised.value) + repr(Bot(telegram.url, TOKEN))


def test_a_damaged_pairing_is_named_and_can_be_removed(box, paired):
    with open(pairing_path(), "w") as file:
        file.write("{")
    assert "pairing.json" in box.host("stopline phone status").stderr
    assert "Unpaired" in box.setup("stopline phone unpair")


def test_without_a_pairing_nothing_heavy_is_loaded(box):
    source = """if True:
        import sys
        before = set(sys.modules)
        import stopline.ui.desktop, stopline.approval.inbox, stopline.ui.phone
        print(*set(sys.modules) - before)
    """
    loaded = subprocess.run([sys.executable, "-c", source], env=box.env, capture_output=True, text=True, check=True)
    assert not {"ssl", "http", "subprocess", "watchdog", "hashlib", "concurrent"} & set(loaded.stdout.split())
