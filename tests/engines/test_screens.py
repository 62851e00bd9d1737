"""Each real engine's full-screen UI, in tmux."""

import time

import pytest

pytestmark = pytest.mark.engines

READY = {
    "claude": "bypass permissions on",
    "codex": "Ask Codex",
    "gemini": "Type your message",
    "opencode": "Ask anything",
}
PERSON_SECONDS = 1.5  # Engines take faster keys for a paste, and a card ignores keys that come at once.


def answer(rig, choice):
    rig.see("then Enter")
    time.sleep(PERSON_SECONDS)
    rows = [line.strip("│ ") for line in rig.screen().splitlines()]
    at = {row: number for number, row in enumerate(rows)}
    starts = (("Use without seeing", "Allow once"), choice)
    first, wanted = (next(at[row] for row in rows if row.startswith(start)) for start in starts)
    for key in [*["Down"] * (wanted - first + 1), "Enter"]:
        rig.press(key)
        time.sleep(0.3)


@pytest.mark.parametrize("level", ["auto", "ask"])
def test_it_starts_with_no_card_shows_one_and_carries_on(rig, level):
    rig.open_screen(
        rig.shell("cat .env > copy.txt" if level == "auto" else "date > copy.txt"), flags=f"--level {level}"
    )
    rig.see(READY[rig.name])
    time.sleep(2 * PERSON_SECONDS)
    rig.press("begin")
    rig.see("begin")
    time.sleep(PERSON_SECONDS)
    rig.press("Enter")
    card = rig.see("then Enter")
    assert ("keys and passwords" in card and "cat .env > copy.txt" in card) or (level == "ask" and "date >" in card), (
        card
    )
    assert READY[rig.name] not in card and "of 2" not in card
    answer(rig, "Allow once")
    screen = rig.see("FINISHED")
    assert "Allow once" not in screen and "refused" not in screen and "begin" in screen, screen
    assert (rig.box.project / "copy.txt").read_text()
    rig.press("more words")
    rig.see("more words")
    assert [each["answer"] for each in rig.log() if each["event"] == "card"] == ["once"]


def test_typed_into_a_guarded_shell_it_can_be_suspended_and_runs_the_persons_own_command(rig_for):
    rig = rig_for("claude")
    rig.open_screen(command="bash --norc")
    rig.see("bash-")
    rig.press("OWN=1 claude --add-dir ../other", "Enter")
    rig.see("Yes, add it")
    for key in ("Down", "Enter"):
        time.sleep(PERSON_SECONDS)
        rig.press(key)
    rig.see(READY["claude"])
    time.sleep(PERSON_SECONDS)
    rig.press("C-z")
    rig.see("Stopped")
    rig.press("fg", "Enter")
    time.sleep(PERSON_SECONDS)
    rig.press("!")
    time.sleep(PERSON_SECONDS)
    rig.press("cat ../other/one.txt")
    time.sleep(PERSON_SECONDS)
    rig.press("Enter")
    rig.see("outside-one")
    assert "asked" not in [each["event"] for each in rig.log()]
