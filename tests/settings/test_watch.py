import os
import shutil
import time

import pytest
from harness import wait_for

from stopline.approval import grant_store
from stopline.approval.named_grants import grant_for
from stopline.settings.watch import watch


@pytest.fixture
def watching():
    """Starts a watch, and returns the list of what `look` saw at each call."""
    stops = []

    def start(path, look=None):
        seen = []
        stops.append(watch([str(path)], lambda: seen.append(look() if look else contents(path))))
        return seen

    yield start
    for stop in stops:
        stop()


def contents(path):
    try:
        return path.read_text()
    except OSError:
        return None


def arrives(seen, value):
    assert wait_for(lambda: seen and seen[-1] == value, 10)


def test_writes_atomic_saves_and_deletion(tmp_path, watching):
    file = tmp_path / "config.yaml"
    file.write_text("0")
    seen = watching(file)
    for text in "123":
        (tmp_path / "draft").write_text(text)
        os.replace(tmp_path / "draft", file)
        arrives(seen, text)
    file.write_text("4")
    arrives(seen, "4")
    file.rename(tmp_path / "backup")
    arrives(seen, None)


def test_folders_that_come_and_go(tmp_path, watching):
    file = tmp_path / "a/b/config.yaml"
    seen = watching(file)
    for text in "123":
        file.parent.mkdir(parents=True)
        file.write_text(text)
        arrives(seen, text)
        shutil.rmtree(tmp_path / "a")
        arrives(seen, None)


def test_a_folder_that_is_moved_away(tmp_path, watching):
    file = tmp_path / "a/config.yaml"
    file.parent.mkdir()
    file.write_text("0")
    seen = watching(file)
    file.parent.rename(tmp_path / "b")
    arrives(seen, None)


def test_a_folder_that_is_remade_at_once(tmp_path, watching):
    file = tmp_path / "a/config.yaml"
    file.parent.mkdir()
    seen = watching(file)
    for text in "123":
        shutil.rmtree(file.parent)
        file.parent.mkdir()
        file.write_text("new")
        arrives(seen, "new")
        file.write_text(text)
        arrives(seen, text)


@pytest.mark.parametrize("links_the_folder", [False, True])
def test_links_are_followed_and_may_be_repointed(tmp_path, watching, links_the_folder):
    for name in ("one", "two", "home"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.yaml").write_text(name)
    link = tmp_path / "home/link"
    suffix = "" if links_the_folder else "/config.yaml"
    link.symlink_to(f"../one{suffix}")
    seen = watching(link / "config.yaml" if links_the_folder else link)
    (tmp_path / "one/config.yaml").write_text("edited")
    arrives(seen, "edited")
    link.unlink()
    link.symlink_to(f"../two{suffix}")
    arrives(seen, "two")
    (tmp_path / "two/config.yaml").write_text("edited again")
    arrives(seen, "edited again")


def test_the_store_is_heard_when_it_changes_and_not_when_it_or_a_neighbour_is_used(box, watching):
    grant = grant_store.save(grant_for("read", "/a", always=True))
    seen = watching(grant_store.store_path(), grant_store.stored_grants)
    for _ in range(20):
        grant_store.stored_grants()
        (box.home / ".local/state/stopline/neighbour").write_text("x")
        time.sleep(0.01)
    assert seen == []
    grant_store.revoke(grant.id)
    arrives(seen, [])


def test_changes_arrive_when_inotify_has_run_out(tmp_path, watching, monkeypatch):
    def refuse(*_arguments, **_named):
        raise OSError(28, "inotify watch limit reached")

    monkeypatch.setattr("watchdog.observers.inotify.InotifyObserver.schedule", refuse)
    seen = watching(tmp_path / "config.yaml")
    (tmp_path / "config.yaml").write_text("1")
    arrives(seen, "1")
