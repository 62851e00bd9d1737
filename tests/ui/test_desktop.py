import json
import sys

import pytest
from card_holder import Holder
from harness import wait_for

from stopline.ui.desktop import Desktop


def install_notifier(folder):
    folder.mkdir(exist_ok=True)
    record = folder / "calls"
    record.touch()
    source = f"import json, sys; print(json.dumps(sys.argv[1:]), file=open({str(record)!r}, 'a'))"
    (folder / "notify-send").write_text(f"#!{sys.executable}\n{source}")
    (folder / "notify-send").chmod(0o755)
    return lambda: [json.loads(line) for line in record.read_text().splitlines()]


@pytest.fixture
def holder(box, monkeypatch):
    monkeypatch.setenv("PATH", f"{box.project}/bin:.:{box.home}/bin")
    made = Holder(box.project)
    made.surfaces.append(Desktop(quiet_seconds=1))
    yield made
    made.end()


def test_text_stays_text_and_secrets_stay_out(box, holder):
    calls = install_notifier(box.home / "bin")
    holder.ask(program="--help", target="<b>x</b> \\074 \x1b https://me:hunter2secret@example.invalid")
    *_, dashes, _, body = wait_for(calls)[0]
    assert dashes == "--" and body.startswith(r"--help: read &lt;b&gt;x&lt;/b&gt; \\074 \\x1b")
    assert "hunter2secret" not in body
    assert not holder.answers


def test_a_burst_shares_one_notification(box, holder):
    calls = install_notifier(box.home / "bin")
    holder.ask()
    wait_for(calls)
    cards = [holder.ask() for _ in range(20)]
    holder.close(cards[0])
    assert wait_for(lambda: calls()[1:])[0][-2] == "Stopline: 19 cards are waiting"


def test_a_notifier_that_the_session_could_have_written_is_not_run(box, holder):
    planted = [install_notifier(box.project / "bin"), install_notifier(box.project)]
    calls = install_notifier(box.home / "bin")
    holder.ask()
    wait_for(calls)
    assert not any(calls() for calls in planted)
