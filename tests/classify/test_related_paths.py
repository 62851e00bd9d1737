"""A yes may cover the folder that a command is about, and never more."""

import os
import subprocess

import pytest

from stopline.classify.related_paths import widened
from stopline.policy.model import Asker
from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for


@pytest.fixture
def covered(box):
    box.setup("mkdir -p ~/.cargo/registry/a ~/.vscode/extensions; touch ~/.cargo/registry/a/b")
    predictor = predictor_for(make_plan(Options((), env=box.env), launching=False))

    def covered(act, *operands, holding=()):
        held = [os.open(folder, os.O_RDONLY) for folder in holding]
        words = ["sh", "-c", "echo; read line", *operands]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, pass_fds=held) as process:
            process.stdout.readline()
            asker = Asker("sh", "/bin/sh", cwd=str(box.project), lineage=((process.pid, 0),))
            request = widened(predictor.path(*act.split())[0], asker, predictor.classifier.world)
        for each in held:
            os.close(each)
        return [f"{each.action} {os.path.relpath(each.target)}" for each in request.effects]

    return covered


def test_an_operand_above_the_file_is_covered_unless_it_holds_the_home_or_is_at_the_top(covered):
    assert covered("read ../other/one.txt", "..", "../..", "../other", "../bin") == ["read ../other"]
    assert covered("read /missing/a", "/missing") == []
    assert covered("read ../.ssh/id_ed25519", "../.ssh") == covered("delete ../other/one.txt", "../other") == []


def test_a_delete_covers_the_tree_that_is_held_open_but_no_home(covered):
    assert covered("delete ../other/one.txt", holding=["..", "../bin", "../other"]) == ["delete ../other"]
    assert covered("write ../other/one.txt", holding=["../other"]) == []
    in_a_cache = covered("delete ../.cargo/registry/a/b", holding=["../.cargo", "../.cargo/registry/a"])
    assert in_a_cache == ["delete ../.cargo/registry/a"]


def test_a_hook_brings_its_folder_only_if_the_command_does_not_name_it(covered):
    assert covered("write .git/hooks/pre-push", ".git") == ["write .git/hooks"]
    assert covered("write .git/hooks/pre-push", "pre-push") == covered("write src/.envrc", "src") == []
    assert covered("write ../.vscode/extensions/a") == []


def test_a_yes_to_a_globs_deletes_opens_no_file_and_covers_no_other_folder(box):
    box.setup("mkdir ~/third; touch ~/third/kept")
    result = box.run("set -- ~/other/*; cat $1; rm ~/third/kept; rm -r ~/other/*", ["once"])
    assert (result.kinds, result.stdout) == (["stop_line", "external", "stop_line"], ""), result.output
    assert (box.home / "third/kept").exists() and not os.listdir(box.other)
