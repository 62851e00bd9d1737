"""The broker follows a path to where the kernel would, and knows its real name."""

import errno
import os
import random
import subprocess
from types import SimpleNamespace

import pytest

from stopline.broker.resolve import pinned, resolve
from stopline.broker.thread_handles import Callers
from stopline.kernel.libc import AT_FDCWD

WORDS = ["a", "b", "file", "one", "two", "loop", "none", ".", "..", ""]


class OwnCall:
    """A call from this very process, unless `thread` is changed."""

    def __init__(self):
        self.thread, self.held = os.getpid(), []
        self.worker = SimpleNamespace(callers=Callers())

    def hold(self, descriptor):
        self.held.append(descriptor)
        return descriptor

    def pid(self):
        return self.thread

    def may_look_into(self, pid):
        return pid == self.thread


@pytest.fixture
def call():
    yield (made := OwnCall())
    for descriptor in made.held:
        os.close(descriptor)


def by_the_kernel(path, follow, base):
    try:
        pin = os.open(path, os.O_PATH | os.O_NOFOLLOW * (not follow), dir_fd=base)
    except OSError as error:
        return error.errno
    try:
        return os.readlink(f"/proc/self/fd/{pin}"), os.fstat(pin).st_ino
    finally:
        os.close(pin)


def by_the_broker(call, path, follow, base):
    try:
        entry = resolve(call, AT_FDCWD if base is None else base, path, follow)
        return entry.path, entry.existing().st_ino
    except OSError as error:
        return error.errno


@pytest.mark.parametrize("seed", range(5))
def test_any_path_leads_where_the_kernel_says(tmp_path, monkeypatch, call, seed):
    draw, top = random.Random(seed), tmp_path.resolve()
    for folder in (top, top / "a", top / "b", top / "a/b"):
        folder.mkdir(exist_ok=True)
        (folder / "file").touch()
        (folder / "loop").symlink_to("loop")
        for name in ("one", "two"):
            (folder / name).symlink_to(draw.choice(["a", "../b", f"{top}/a/b", "file", "one/..", "none", "/"]))
    monkeypatch.chdir(top / "a")
    opened = call.hold(os.open(top, os.O_PATH))
    starts = ["", "", f"{top}/", "/proc/self/cwd/", f"/proc/thread-self/fd/{opened}/", "/bin/../"]
    for _ in range(400):
        path = draw.choice(starts) + "/".join(draw.choices(WORDS, k=draw.randint(1, 3)))
        given, kept = (path, draw.random() < 0.5, draw.choice([None, opened])), len(call.held)
        assert by_the_broker(call, *given) == by_the_kernel(*given), given
        while len(call.held) > kept:
            os.close(call.held.pop())


def test_the_links_on_the_way_are_named(tmp_path, call):
    top = tmp_path.resolve()
    (top / "real").touch()
    (top / ".env").symlink_to("real")
    (top / "plain").symlink_to(".env")
    assert resolve(call, AT_FDCWD, f"{top}/plain", True).links == (f"{top}/plain", f"{top}/.env")


def test_a_deleted_file_keeps_its_name_and_a_name_may_end_like_one(tmp_path, call):
    gone, odd = tmp_path.resolve() / ".env", tmp_path.resolve() / "a (deleted)"
    numbers = [call.hold(os.open(path, os.O_CREAT)) for path in (gone, odd)]
    gone.unlink()
    entries = [resolve(call, AT_FDCWD, f"/proc/self/fd/{number}", True) for number in numbers]
    assert [(entry.path, entry.descriptor) for entry in entries] == [(str(gone), numbers[0]), (str(odd), numbers[1])]
    assert resolve(call, AT_FDCWD, "/proc/self/cwd", True).descriptor is None


def test_another_processs_links_are_not_followed(call):
    assert by_the_broker(call, f"/proc/{os.getppid()}/cwd/", True, None) == errno.EACCES


def test_self_means_the_caller_and_only_in_proc(tmp_path, call):
    (top := tmp_path.resolve()).joinpath("self").symlink_to("/usr")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=top) as caller:
        call.thread = pid = caller.pid
        paths = [resolve(call, AT_FDCWD, path, True).path for path in ("/proc/self", "/proc/thread-self", "self")]
    assert paths == [f"/proc/{pid}", f"/proc/{pid}/task/{pid}", "/usr"]


def test_a_pinned_file_stays_the_same_when_its_name_is_swapped(tmp_path, call):
    (tmp_path / "judged").touch()
    entry = pinned(call, resolve(call, AT_FDCWD, f"{tmp_path}/judged", True))
    (tmp_path / "judged").rename(tmp_path / "moved")
    assert not entry.name and os.path.samestat(os.fstat(entry.folder), (tmp_path / "moved").stat())
