"""An answer counts only if the card offered it, whichever surface it comes from."""

import shlex
import sys

# A surface with a fault: it passes on answers without a look at the card.
_CARELESS = """
import sys
from stopline.cli import entry
from stopline.ui.approver import Callback

Callback.show = lambda self, card, reply: any(reply(answer, "test") for answer in ("always", "routine", "yes", "deny"))
sys.argv = ["stopline", "run", "--approver", "true", "--", "sh", "-c", "echo x > .git/hooks/pre-commit"]
entry.main()
"""


def test_the_session_takes_no_answer_that_its_card_does_not_offer(box):
    result = box.host(f"{sys.executable} -c {shlex.quote(_CARELESS)}")
    assert not (box.project / ".git/hooks/pre-commit").exists()
    assert "stopline: refused" in result.stderr


def test_an_approver_cannot_give_an_answer_that_is_kept_for_this_computer(box):
    result = box.run("echo x > ~/other/one.txt", ["always"])
    assert (box.other / "one.txt").read_text() == "outside-one\n"
    assert result.kinds == ["external"] and "other" not in box.setup("stopline grants list")
