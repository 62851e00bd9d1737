import subprocess
import time

import pytest
from card_holder import holding
from harness import wait_for

from stopline.ui.terminal.prompt import QUIET_SECONDS


class Window:
    def __init__(self, box):
        self._box = box
        self.tmux("-f", "/dev/null", "new", "-d", "-x", "90", "-y", "28", "stopline inbox; echo ended $?; stty -a; cat")

    def tmux(self, *arguments):
        command = ["tmux", "-S", "tmux", *arguments]
        return subprocess.run(command, cwd=self._box.root, env=self._box.env, text=True, stdout=-1, check=True).stdout

    def shows(self, text):
        return wait_for(lambda: text in (screen := self.tmux("capture-pane", "-p")) and screen)

    def press(self, *keys):
        time.sleep(QUIET_SECONDS + 0.2)
        self.tmux("send-keys", *keys)


@pytest.fixture
def window(box):
    made = Window(box)
    made.shows("0 cards waiting")
    yield made
    made.tmux("kill-server")


@pytest.fixture
def holder(box):
    with holding(box.project) as made:
        yield made


def test_cards_appear_with_a_bell_and_can_be_answered(window, holder):
    first, second = holder.ask(target="/first\x1b[2J"), holder.ask(target="/second")
    assert "/first\\x1b[2J" in window.shows("2 cards waiting")
    assert window.tmux("display", "-p", "#{window_bell_flag}") == "1\n"
    window.press("Tab")
    window.shows(f"> {second.id}")
    window.press("Down", "Down", "Enter")
    window.shows("1 card waiting")
    assert holder.answers == {second.id: ("task", "inbox")}
    holder.close(first)
    window.shows("0 cards waiting")


def test_a_choice_does_not_carry_over_to_the_next_card(window, holder):
    first, second = holder.ask(), holder.ask()
    window.shows("2 cards waiting")
    window.press("Down")
    window.shows("[once]")
    holder.close(first, "deny")
    window.shows(f"> {second.id}")
    window.press("Enter", "y", "Enter", "C-c")
    assert " icanon" in window.shows("echoctl").partition("ended 0")[2]
    assert second.id not in holder.answers


def test_a_tall_card_has_pages(window, holder):
    holder.ask(loss=tuple(f"file-{number}" for number in range(25)))
    assert "file-24" not in window.shows("page 1 of 2")
    window.press("Right")
    window.shows("file-24")
    window.press("q")
    window.shows("ended 0")


def test_like_cards_name_their_sessions(box, window, holder):
    with holding(box.project, agent="codex") as other:
        holder.ask()
        window.shows("1 card waiting")
        other.ask()
        assert f"Session {holder.info.id[-6:]} (claude)" in window.shows(f"codex {other.info.id[-6:]} in proj")
        assert f"session {other.info.id[-6:]} (codex)" in box.setup("stopline inbox").splitlines()[1]
