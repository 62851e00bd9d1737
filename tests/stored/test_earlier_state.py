"""What release 0.1.0 (commit 3705364) stored still opens, whole. write_state.sh made the archive by running it."""

import json
import subprocess
from pathlib import Path

import pytest

from stopline.audit import sessions
from stopline.settings import consent
from stopline.settings.layers import trust_subject
from stopline.state.known_recipients import known_recipients

_HOME = "/home/dev"


@pytest.fixture
def stored(box):
    """The session, and the undo of one of its files."""
    archive = Path(__file__).with_name("0.1.0.tar.gz")
    subprocess.run(["tar", "-xpzf", archive, "--no-same-owner", "-C", box.home], check=True)
    return sessions.all_sessions()


def test_grants_trust_recipients_settings_and_logs(box, stored):
    grants = json.loads(box.setup("stopline grants list --json"))
    assert [(grant["action"], grant["place"], grant["agent"]) for grant in grants] == [
        ("read", f"{_HOME}/notes", ""),
        ("connect", "example.com", ""),
        ("command", "make", "claude"),
    ]
    assert known_recipients() == {"claude": ["ann@example.com"]}
    rules, subject = (box.project / ".stopline.yaml").read_bytes(), trust_subject(f"{_HOME}/proj/.stopline.yaml")
    assert (consent.is_given(subject, rules), consent.is_given(subject, rules + b"#")) == (True, False)
    assert json.loads(box.setup("stopline check --json --profile careful 'shred x'"))["verdict"] == "deny"

    for session in stored:
        shown = box.setup(f"stopline log --verify {session.id} >&2; stopline log --json {session.id}").splitlines()
        assert len(shown) == len(Path(session.folder, "log.jsonl").read_text().splitlines()) > 2
    (card,) = map(json.loads, box.setup(f"stopline log --json --event card {stored[0].id}").splitlines())
    assert (card["target"], card["answer"]) == (f"{_HOME}/notes/a.txt", "once")


def test_undo_data(box, stored):
    for session in stored:  # Only the place of the home differs from what was written.
        for name in ("session.json", "undo/journal.1", "undo/seal.1"):
            path = Path(session.folder, name)
            path.write_text(path.read_text().replace(_HOME, str(box.home)))
        seal = json.loads(path.read_text())  # It has an entry for each folder on the way there.
        seal["finals"][1:1] = seal["finals"][1:2] * (len(box.home.parts) - len(Path(_HOME).parts))
        path.write_text(json.dumps(seal))
    assert "-old replaced\n+new replaced" in box.setup(f"stopline diff {stored[0].id}")
    box.setup(f"stopline undo --yes {stored[0].id}")
    for name in ("changed", "replaced", "deleted", "moved", "linked", "early", "src/mode"):
        assert (box.project / name).read_text() == f"old {name}\n"
    box.setup("test linked -ef twin -a pointer -ef changed -a ! -e made -a ! -e src/moved; ls -l src/mode | grep ^-rw-")
    assert (box.home / "notes/a.txt").read_text() == "outside\n"
