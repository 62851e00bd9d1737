"""The command rules look at files from outside the sandbox, and a card may quote what they saw."""

import os

import pytest

from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for


@pytest.fixture
def world(box):
    return predictor_for(make_plan(Options((), env=box.env), launching=False)).classifier.world


def test_they_read_only_what_the_session_could(box, world):
    box.setup("ln -s .env pointer; ln ../other/two.txt twin; mkfifo pipe")
    closed = (".env", "pointer", "twin", "pipe", "../other/one.txt", "../.ssh/id_ed25519", "/proc/meminfo")
    assert {name: world.read(name, 99) for name in closed} == dict.fromkeys(closed)
    assert world.read("notes.txt", 99) == b"first\n"


def test_a_temp_folder_that_holds_the_home_is_no_scratch(box, world):
    box.setup(f"mkdir {box.root}/beside")
    is_in_temp = os.path.commonpath([box.root, "/tmp"]) == "/tmp"
    assert world.zone(str(box.root)) == "outside"
    assert world.zone(f"{box.root}/beside") == ("scratch" if is_in_temp else "outside")
