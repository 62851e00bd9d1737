"""A worker's side of the copies that stand in for key files. The control process makes them, since it has the table."""

import contextlib
import errno
import os
import re
import stat

from ..base.secrets import has_secret
from ..classify import file_acts
from ..classify.keys_by_contents import MAX_CONTENT_BYTES
from ..kernel.entry import Entry, entry_at
from ..kernel.libc import fail
from ..policy.path_labels import PathLabels
from ..policy.paths import MAX_COPY_BYTES, WITH_VALUES
from ..state.shared_memory import Fact, Mark
from .call import Call, Consult
from .subjects import CopyOf, DraftWanted, Restoring

_REMEMBERED_COPIES = 64
_NO_BYTECODE = b"\0"  # Python then goes by the source.
_LOGIN_IN_A_URL = rb"://([^/\s]+)@"


def copy_of(call: Call, entry: Entry, style: str) -> bytes:
    status, remembered = entry.existing(), call.worker.copies
    subject = CopyOf(entry.path, style, _whole(entry), (status.st_dev, status.st_ino))
    call.view.shared.marks.set(Mark.GIVEN_COPY, (entry.path, call.pid()))
    if subject not in remembered:
        if len(remembered) >= _REMEMBERED_COPIES:
            remembered.clear()
        remembered[subject] = _answer_to(call, subject)
    return remembered[subject]


def without_repeats(call: Call, entry: Entry) -> bytes | None:
    """For bytecode or a reflog. None if the caller is to get the file as it is."""
    if not stat.S_ISREG(entry.existing().st_mode) or entry.existing().st_size > MAX_CONTENT_BYTES:
        return None
    if source := _source_of_bytecode(entry.path):
        copy = _NO_BYTECODE if _is_a_key(call, source) else None
    else:
        content = entry.contents(MAX_CONTENT_BYTES)
        copy = masked if (masked := re.sub(_LOGIN_IN_A_URL, _masked, content)) != content else None
    would_notice = call.view.policy.data.paths.keys["no_copy"]["would_notice"]
    return copy if copy and os.path.basename(call.asker().executable) not in would_notice else None


def _masked(login: re.Match[bytes]) -> bytes:
    """Nothing logs in with a URL from the reflog, so it needs no placeholder."""
    return b"://%b@" % (b"*" * len(login[1])) if has_secret(f"https{os.fsdecode(login[0])}") else login[0]


def _source_of_bytecode(path: str) -> str:
    folder, is_cached, name = path.rpartition("/__pycache__/")
    return f"{folder}/{name.partition('.')[0]}.py" if is_cached and name.endswith(".pyc") else ""


def _is_a_key(call: Call, path: str) -> bool:
    with contextlib.suppress(OSError), entry_at(path, follow=True) as entry:
        return file_acts.labels_of(call, entry).key is not None
    return False


def offer_draft(call: Call, entry: Entry, style: str, flags: int, shows_values: bool) -> None:
    """For a write that has been allowed. Unless the file has no secret to lose, the control process answers it."""
    status = entry.existing()
    if style in WITH_VALUES and stat.S_ISREG(status.st_mode) and status.st_size <= MAX_COPY_BYTES:
        checks = file_acts.runs_one_of(call, call.view.policy.data.paths.keys["checks_what_it_saves"])
        call.consult_once(DraftWanted(entry.path, (status.st_dev, status.st_ino), flags, style, shows_values, checks))


def style_once_held(call: Call, entry: Entry, labels: PathLabels) -> str:
    """The style by which values would go back into a file at this path. It may have been deleted or moved since."""
    may_be_a_key = labels.key or labels.is_judged_by_contents
    if not (may_be_a_key and call.view.shared.facts.has(Fact.HELD_A_SECRET, entry.path)):
        return ""
    style = labels.key.style if labels.key else "found"
    return style if style in WITH_VALUES else ""


def restored(call: Call, source: Entry, target: Entry, labels: PathLabels) -> bytes | None:
    """What is to take the target's place, if the source has placeholders for values that the target has held."""
    module = _source_of_bytecode(target.path)
    if module and call.view.shared.facts.has(Fact.HELD_A_SECRET, module) and stat.S_ISREG(source.existing().st_mode):
        return _NO_BYTECODE  # Outside, Python would run it, placeholders and all.
    style = style_once_held(call, target, labels)
    if not style and labels.key and labels.key.style in WITH_VALUES and target.status:
        key = call.view.policy.paths.key_of("read", labels, file_acts.facts_of(call, target, labels))
        style = key.style if key else ""
    if not style or not stat.S_ISREG(source.existing().st_mode) or source.existing().st_size > MAX_COPY_BYTES:
        return None
    new = _whole(source)
    content = _answer_to(call, Restoring(target.path, style, target.contents(MAX_COPY_BYTES), new))
    return None if content == new else content


def keeps_gits_secrets(target: Entry, labels: PathLabels, content: bytes) -> bool:
    """git rewrites its settings all the time, and that changes no key."""
    from ..policy import redaction

    return bool(labels.key and labels.key.style == "git") and redaction.has_same_git_secrets(
        target.contents(MAX_COPY_BYTES), content
    )


def _whole(entry: Entry) -> bytes:
    content = entry.contents(MAX_COPY_BYTES)
    return content if len(content) <= MAX_COPY_BYTES else fail(errno.EFBIG)


def _answer_to(call: Call, subject: CopyOf | Restoring) -> bytes:
    if subject not in call.passes:
        raise Consult(subject)
    return os.fsencode(call.passes[subject])
