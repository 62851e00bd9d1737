"""When a key file holds nothing that the session does not know already."""

import os

import pytest

from stopline.classify.actor import Actor
from stopline.classify.file_acts import request_by_name
from stopline.kernel.libc import AT_FDCWD
from stopline.policy.model import Asker
from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for

TOKEN = "ghp_q7Wd2LmZ0xRb9TfK4hNc8VyA1sGe6JpU3oXi"


@pytest.fixture
def classifier(box):
    box.configure("keys: [tests/mine]")
    return predictor_for(make_plan(Options((), env=box.env), launching=False)).classifier


def row(classifier, act):
    program, action, path = act.split()
    request = request_by_name(Actor(classifier.view), action, os.path.abspath(path))
    assert request.kind == "key", act
    return classifier.own_keys.reconsidered(request, Asker(program, f"/usr/bin/{program}")).kind


def test_being_committed_frees_only_a_fixture_or_a_file_with_no_secret(box, classifier):
    box.setup(
        f"""mkdir tests; echo PORT=1 > .env.development; echo TOKEN={TOKEN} | tee .env.production tests/{{.env,mine}}
        cp ~/.ssh/id_ed25519 id_rsa; ln .env twin; git add . && git add -f tests; git commit -qm keys
        echo A=staged > tests/.env.local; git add .
        git remote add origin https://me:{TOKEN}@git.example.test/a; git hash-object -w .git/config
        cd; git init -q; git add .ssh; git commit -qm dotfiles"""
    )
    wanted = {
        "cat read .env.development": "free",
        "cat write .env.development": "edit",
        "cat read tests/.env": "free",
        "git read tests/.env.local": "free",
        "cat read tests/.env.local": "key",
        "cat read .env.production": "key",
        "cat read tests/mine": "key",
        "cat read id_rsa": "key",
        "cat read twin": "key",
        "git write .git/config": "key",
        "git read ../.ssh/id_ed25519": "key",
    }
    assert {act: row(classifier, act) for act in wanted} == wanted


def test_only_the_file_that_the_session_was_writing_is_its_own(box, classifier):
    keys, own, other = classifier.own_keys, box.project / ".env.a", box.project / ".env.b"
    for path in (own, other):
        path.write_text("A=1\n")
        classifier.view.shared.marks.note_made(AT_FDCWD, str(path))
    keys.expect(str(own), (own.stat().st_dev, own.stat().st_ino))
    assert [row(classifier, f"cat read {name}") for name in (".env.a", ".env.b")] == ["free", "key"]
    about_the_other = classifier.file("read", str(other))._replace(target=str(own))
    assert keys.reconsidered(about_the_other, Asker()).kind == "key"
    other.rename(own)
    assert row(classifier, "cat read .env.a") == "key"
