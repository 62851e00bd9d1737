import re
from pathlib import Path

import pytest

from stopline.base.errors import StoplineError
from stopline.commands.index import payment_hosts, watched_programs

_RULE = "- programs: shipit\n  rules:\n    - id: x\n      action: delete\n      reason: why\n"


def _install(world, text):
    path = Path(world.home, ".config/stopline/commands/mine.yaml")
    path.parent.mkdir(parents=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_the_example_in_the_docs_works(own_world):
    page = Path(__file__).parents[2].joinpath("docs/commands.md").read_text()
    path = _install(own_world, re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert "shipit" in watched_programs()
    assert "pay.example.com" in payment_hosts()
    (finding,) = own_world.exec("shipit", "-e", "prod", "wipe", "shop")
    assert (finding.target, finding.place, finding.basis) == ("app shop", "prod", f"shipit-wipe ({path})")
    assert own_world.exec("shipit", "wipe", "shop", "--dry-run") == []
    assert [finding.action for finding in own_world.line("curl -d a=1 https://pay.example.com/x")] == ["pay"]


def test_a_users_rule_adds_to_the_shipped_ones(own_world):
    _install(own_world, _RULE.replace("shipit", "git") + "      command: tag\n      when: -d\n")
    assert len(own_world.line("git tag -d v1; git push -f; git tag v2")) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (_RULE + "      comand: wipe\n", ":6: unknown key 'comand'; did you mean 'command'?"),
        (_RULE.replace("delete", "erase"), ":4: unknown action 'erase'"),
        (_RULE.replace("      reason: why\n", ""), ":3: 'reason' is missing"),
        (_RULE + "      target: '{first}'\n", ":6: 'first' is not a part of a command"),
        (_RULE + "      target: {1}\n", ":6: expected text in quotes for `target`"),
        (_RULE + "      id: y\n", ":6: 'id' is given twice"),
        (_RULE + "  code: os.system\n", ":6: unknown key 'code'"),
        (_RULE.replace("programs", "hosts") + "      body: '('\n", ":6: `body` is not a regular expression"),
        ("programs: shipit\n", ":1: expected a list"),
        ("- rules: []\n", ":1: an entry needs either"),
        ("- a: 1\n b: 2\n", ":2: "),
        ("- hosts: *.example.com\n", ":1: not valid YAML"),
        ("[" * 50 + "]" * 50, ":1: nested deeper"),
        (b"\xff\xfe\xfd", ":1: not valid text"),
        ("#" * (2 << 20), ": larger than the limit"),
    ],
    ids=range(15),
)
def test_a_faulty_file_is_named_with_its_line(own_world, text, message):
    path = _install(own_world, text)
    with pytest.raises(StoplineError, match=re.escape(f"{path}{message}")):
        watched_programs()
