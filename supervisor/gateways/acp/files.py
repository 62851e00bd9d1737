"""An ACP agent's requests to read and write files."""

import contextlib
import os
import stat
from collections.abc import Iterator

from ...kernel.files import closing
from ...policy.model import WITH_PLACEHOLDERS, Asker, Kind
from ...policy.path_labels import Zone
from ...session.session import Session
from ...undo.kept_files import CannotKeep
from ...undo.recorder import Recorder
from .. import jsonrpc
from ..jsonrpc import Message, Peer, ProtocolError, member, required_text, text_at
from .helper import Helper, count_in, not_found

_READ_SECONDS = 10.0


class Files:
    """The sandbox opens each file first. An ordinary one then goes to the editor, which may hold unsaved changes."""

    def __init__(self, session: Session, helper: Helper, editor: Peer) -> None:
        self._session, self._helper, self._editor = session, helper, editor
        self._recorder = Recorder(session.info.folder, session.view.shared.write_times)

    def read(self, params: Message, has_editor: bool) -> Message:
        path, first, limit = _path_in(params), count_in(params, "line"), count_in(params, "limit")
        with self._helper.do(do="read", path=path) as done, self._held("read", path, done, has_editor) as real:
            response = real and self._editor.call("fs/read_text_file", {**params, "path": real}, _READ_SECONDS)
        if isinstance(content := member(response, "result", "content"), str):
            return {"content": content}
        if "error" in done:
            raise not_found(path)
        lines = [f"{line}\n" for line in text_at(done, "content").split("\n")]
        lines[-1] = lines[-1][:-1]
        return {"content": "".join(lines[max((first or 1) - 1, 0) :][:limit])}

    def write(self, params: Message, has_editor: bool) -> Message:
        path, content = _path_in(params), required_text(params, "content")
        is_new = not os.path.lexists(path)
        real, response = "", None
        if has_editor and self._is_ordinary(path, os.path.realpath(path)):
            with self._helper.do(do="write", path=path) as done, self._held("write", path, done, has_editor) as real:
                response = self._editor.call("fs/write_text_file", {**params, "path": real}) if real else None
        if not response:
            with self._helper.do(do="write", path=path, content=content):
                return {}
        if "error" in response:
            if is_new and not os.path.getsize(real):
                with contextlib.suppress(ProtocolError), self._helper.do(do="remove", path=real):
                    pass
            raise ProtocolError(jsonrpc.INTERNAL_ERROR, f"the editor said: {text_at(response, 'error', 'message')}")
        return {}

    @contextlib.contextmanager
    def _held(self, action: str, path: str, done: Message, has_editor: bool) -> Iterator[str]:
        """The real path, if the editor may be given it. Meanwhile nothing in the sandbox can change a name."""
        session = self._session
        if not has_editor:
            yield ""
            return
        # The helper could lie, so the verdict is found again here. Its pid only brings the grants of `once`.
        lineage = session.services.processes.lineage(int(done["pid"]))
        asker = Asker(lineage=tuple(process.identity for process in lineage))
        with session.view.shared.names.held_alone():
            real = os.path.realpath(path)
            may_be_there = action == "read" or os.path.isfile(real)  # One that is not saved yet may be in a buffer.
            is_allowed = may_be_there and self._is_ordinary(path, real) and self._goes_ahead(action, real, asker)
            yield real if is_allowed and (action == "read" or self._is_kept(real)) else ""

    def _goes_ahead(self, action: str, real: str, asker: Asker) -> bool:
        request = self._session.services.classifier.file(action, real, as_if_there=True)
        return self._session.view.peek(request, asker).verdict == "allow"

    def _is_ordinary(self, path: str, real: str) -> bool:
        """Not a file whose guard looks at its contents, or that may be another file under a second name."""
        both = [self._session.view.policy.paths.labels(name) for name in (os.path.normpath(path), real)]
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISREG((status := os.lstat(real)).st_mode) or status.st_nlink > 1:
                return False
        is_guarded = any(labels.key or labels.protected or labels.own or labels.history for labels in both)
        read = self._session.services.classifier.file("read", real)
        is_guarded = is_guarded or read.kind is Kind.KEY or WITH_PLACEHOLDERS in read.traits
        return not is_guarded and both[1].zone in (Zone.WORKSPACE, Zone.OUTSIDE)

    def _is_kept(self, real: str) -> bool:
        world = self._session.services.classifier.world
        if world.zone(real) == "rebuildable":
            return True
        try:
            with closing(os.open(os.path.dirname(real), os.O_PATH)) as folder:
                self._recorder.before_change(folder, os.path.basename(real), real, os.lstat(real), world.made(real))
        except CannotKeep:
            return False
        return True


def _path_in(params: Message) -> str:
    if not (path := required_text(params, "path")).startswith("/") or "\0" in path:
        raise ProtocolError(jsonrpc.INVALID_PARAMS, "`path` must be an absolute path")
    return path
