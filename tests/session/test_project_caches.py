import os
import time

import pytest
from harness import STOPLINE

from stopline.session import project_caches, prune

FILL = "mkdir -p $PIP_CACHE_DIR/locked; echo cached > $PIP_CACHE_DIR/locked/wheel; chmod 500 $PIP_CACHE_DIR/locked"


def names(box):
    return sorted(folder.name.rpartition("-")[0] for folder in (box.home / ".cache/stopline").iterdir())


def used(box, name, days_ago=0):
    (project := box.home / name).mkdir()
    with pytest.MonkeyPatch.context() as patch:
        then = time.time() - days_ago * 86_400
        patch.setattr(time, "time", lambda: then)
        with project_caches.using(folder := project_caches.cache_folder(str(project)), str(project)):
            os.makedirs(folder)
            with open(f"{folder}/package", "wb") as file:
                file.write(os.urandom(100_000))
    return project


def test_worktrees_share_their_projects_caches_and_clean_removes_those_not_in_use(box):
    used(box, "second")
    result = box.host(f"""
        git worktree add -q ~/side; (cd ~/side; $RUN -- sh -c '{FILL}'); git worktree remove ~/side
        $RUN -- sh -c 'cat $PIP_CACHE_DIR/locked/wheel; read -r _' < <(
            for _ in $(seq 200); do test -s ~/out && break; sleep 0.05; done; {STOPLINE} clean >&2; echo) > ~/out
        {STOPLINE} clean --all --dry-run""")
    assert (result.cards, (box.home / "out").read_text(), names(box)) == ([], "cached\n", ["proj", "second"])
    assert "running session" in result.stderr
    assert "~/proj" in box.setup(f"{STOPLINE} clean")
    assert names(box) == ["second"]
    box.setup(f"{STOPLINE} clean --all")
    assert names(box) == []


def test_caches_are_pruned_by_age_and_size_and_when_their_project_is_gone(box, monkeypatch):
    monkeypatch.setattr(project_caches, "MAX_BYTES", 250_000)
    used(box, "gone").rmdir()
    for name, days in (("new", 0), ("middle", 1), ("over-the-size", 2)):
        used(box, name, days)
    (unrecorded := box.home / ".cache/stopline/old-0").mkdir()
    os.utime(unrecorded, (0, time.time() - (project_caches.MAX_UNUSED_DAYS + 1) * 86_400))
    (box.home / ".cache/stopline/link-0").symlink_to(box.other)
    prune.prune()
    assert (names(box), (box.other / "one.txt").exists()) == (["link", "middle", "new"], True)
