"""A stand-in for the broker: it changes files, and tells a recorder what the broker would."""

import contextlib
import os
import stat
import time

from file_changes import exchange

from stopline.audit import sessions
from stopline.kernel.files import identity
from stopline.undo import undo
from stopline.undo.recorder import Recorder
from stopline.undo.restore import Restorer
from stopline.undo.write_times import LOOKS_TO_BE_SURE, WriteTimes


def new_session(workspace, started=None):
    """Its description, and the descriptor whose closing ends it."""
    place = str(workspace)
    info = sessions.SessionInfo(
        sessions.new_id(), started or time.time(), place, place, ["agent"], "agent", "default", "auto", "user"
    )
    return info, sessions.register(info)


class Recording:
    """Used as a context, it is sealed at the end. Paths start at the workspace. Two keepers take turns."""

    def __init__(self, workspace):
        self.root = str(workspace)
        self.session, self._lock = new_session(workspace)
        self.times = WriteTimes()
        self._keepers = [Recorder(self.session.folder, self.times) for _ in range(2)]
        self._made = set()
        self.checkpoints = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.summary = undo.seal(self.session)
        self.kill()

    def kill(self):
        for recorder in self._keepers:
            recorder.close()
        os.close(self._lock)

    @property
    def recorder(self):
        return self._keepers[0]

    def _path(self, name):
        return os.path.normpath(os.path.join(self.root, name))

    def _begin(self, *names):
        self._keepers.reverse()
        return [self._path(name) for name in names]

    def _identity(self, path):
        folder = os.open(os.path.dirname(path), os.O_PATH)
        try:
            return identity(folder, os.path.basename(path))
        finally:
            os.close(folder)

    def _is_made(self, path):
        return self._identity(path) in self._made

    def before(self, keep, name, *more):
        path = self._path(name)
        if os.path.lexists(path):
            folder = os.open(os.path.dirname(path), os.O_PATH)
            try:
                keep(folder, os.path.basename(path), path, os.lstat(path), self._is_made(path), *more)
            finally:
                os.close(folder)

    def _created(self, path):
        self._made.add(self._identity(path))
        self.recorder.created(path, os.lstat(path).st_ino)

    def _before_move(self, path):
        self.before(self.recorder.before_move, path, self._is_made(os.path.dirname(path)))

    def _touch(self, path):
        if os.path.isfile(path) and not os.path.islink(path):
            self.recorder.before_touch(path, os.lstat(path))

    def let_go(self, held=()):
        """Time passes, and these files stay open."""
        for recorder in self._keepers * LOOKS_TO_BE_SURE:
            recorder.still_open([os.lstat(self._path(name)).st_ino for name in held])

    def checkpoint(self):
        self.checkpoints += 1
        self.recorder.checkpoint(self.checkpoints, time.time_ns(), f"prompt {self.checkpoints}")

    def undo_live(self, since):
        """As its supervisor does. Returns the report."""

        def carry_out(plan):
            self.checkpoint()
            Restorer(plan, self.recorder, lambda folder, name: identity(folder, name) in self._made).run()
            return "", self.checkpoints

        return undo.undo_while_running(self.session, [], False, since, carry_out)

    def write(self, name, text, mode="w"):
        (path,) = self._begin(name)
        is_new = not os.path.lexists(path)
        self.before(self.recorder.before_change, path)
        self._touch(path)
        with open(path, mode) as file:
            if is_new:
                self._created(path)
            file.write(text)

    def truncate(self, name, length):
        (path,) = self._begin(name)
        self.before(self.recorder.before_change, path)
        self._touch(path)
        os.truncate(path, length)

    def chmod(self, name, mode):
        (path,) = self._begin(name)
        self.before(self.recorder.before_metadata, path)
        os.chmod(path, mode)

    def mkdir(self, name):
        (path,) = self._begin(name)
        os.mkdir(path)
        self._created(path)

    def symlink(self, target, name):
        (path,) = self._begin(name)
        os.symlink(target, path)
        self._created(path)

    def link(self, source, name):
        source, path = self._begin(source, name)
        os.link(source, path, follow_symlinks=False)
        self.recorder.linked(path, os.lstat(path).st_ino)

    def rename(self, source, destination):
        source, destination = self._begin(source, destination)
        self.before(self.recorder.before_removal, destination)
        self._touch(destination)
        self._before_move(source)
        os.rename(source, destination)
        self.recorder.renamed(source, destination, False)

    def exchange(self, first, second):
        first, second = self._begin(first, second)
        self._before_move(first)
        self._before_move(second)
        exchange(first, second)
        self.recorder.renamed(first, second, True)

    def remove(self, name):
        (path,) = self._begin(name)
        self.before(self.recorder.before_removal, path)
        (os.rmdir if stat.S_ISDIR(os.lstat(path).st_mode) else os.unlink)(path)
        self.recorder.removed(path)

    def remove_tree(self, name):
        path = self._path(name)
        with contextlib.suppress(NotADirectoryError):
            for entry in [] if os.path.islink(path) else os.listdir(path):
                self.remove_tree(os.path.join(path, entry))
        self.remove(path)

    def replace(self, name, text):
        """As an editor saves."""
        self.write(f"{name}.new", text)
        self.rename(f"{name}.new", name)
