"""What a session's shell gets of the person's profile: no value, and nothing that runs at once."""

import pytest

from stopline.classify.shell_stand_in import stand_in
from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for

TOKEN = "ghp_q7Wd2LmZ0xRb9TfK4hNc8VyA1sGe6JpU3oXi"
LEFT_OUT = {
    f"alias api='curl -H \"Authorization: Bearer {TOKEN}\"'": TOKEN,
    "alias db='mysql --password=plain-word'": "plain-word",
    "login() { tool q7Wd2LmZ0xRb9TfK4hNc8VyA1sGe6JpU; }": "q7Wd2",
    f"case $1 in {TOKEN}) alias a=b;; esac": TOKEN,
    "export PLAIN=some-value": "some-value",
    "export ABSENT=/no/such/folder": "/no/such",
    "export SECRET_KEY=/usr": "SECRET_KEY",
    'test -n "$(touch ran)"': "touch",
    "alias a=b > written": "written",
    "alias a=b | tee piped": "piped",
    "touch ran": "touch",
    ". ~/other/one.txt": "one.txt",
    ". ~/proj/.env": ".env",
    ". ~/proj/notes.txt an-argument": "an-argument",
    "if true; then alias a='unfinished": "unfinished",
}


@pytest.fixture
def kept(box):
    paths = predictor_for(make_plan(Options((), env=box.env), launching=False)).classifier.view.policy.paths
    return lambda profile: stand_in(f"{profile}\n".encode(), box.env, paths).decode()


def test_values_and_commands_are_left_out(kept):
    assert [line for line, part in LEFT_OUT.items() if part in kept(line).partition("\n")[2].partition("\n")[2]] == []


def test_definitions_and_folders_stay(kept):
    for line in ("alias ll='ls -l'", "now() { echo $(date); }", "hash git 2>/dev/null"):
        assert line in kept(line)
    assert "TOOL_DIR:-/usr" in kept("export TOOL_DIR=/usr") and "/.profile" in kept(". ~/.profile")
