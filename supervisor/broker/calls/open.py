"""open in all its spellings, and truncate."""

import errno
import fcntl
import os
import select
import socket
import stat
import struct

from ...classify import file_acts, proc_and_tty
from ...classify.keys_by_contents import MAX_CONTENT_BYTES
from ...kernel import files, procfs
from ...kernel.entry import Entry
from ...kernel.libc import AT_FDCWD, fail
from ...policy.model import REDACTABLE, WITH_PLACEHOLDERS, Request
from ...policy.path_labels import PathLabels, Zone
from ...state.shared_memory import Fact
from .. import draft_offers, file_checks, key_copies, linked_packages, undo_hooks
from ..blocking import keep_trying
from ..call import Call, Consult, StartOver
from ..resolve import name_of, pin_descriptor, pinned, resolve
from ..subjects import LOGINS_PATH, Login, TerminalUse
from ..undo_hooks import Coming

_VALID_FLAGS = 0o37777703
_O_TMPFILE = os.O_TMPFILE & ~os.O_DIRECTORY
_CHANGING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_OPEN_HOW_SIZE = 24
_CONTROLLING_TERMINAL = os.makedev(5, 0)


def open(call: Call, path: int, flags: int, mode: int, *_: int) -> None:
    openat(call, AT_FDCWD, path, flags, mode)


def creat(call: Call, path: int, mode: int, *_: int) -> None:
    openat(call, AT_FDCWD, path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode)


def openat(call: Call, base: int, path: int, flags: int, mode: int, *_: int) -> None:
    _open(call, base, call.path(path), flags & _VALID_FLAGS, mode & 0o7777)


def openat2(call: Call, base: int, address: int, how: int, size: int, *_: int) -> None:
    if size < _OPEN_HOW_SIZE:
        fail(errno.EINVAL)
    if size > 4096 or any(call.read(how + _OPEN_HOW_SIZE, size - _OPEN_HOW_SIZE)):
        fail(errno.E2BIG)
    flags, mode, limits = struct.unpack("QQQ", call.read(how, _OPEN_HOW_SIZE))
    path = call.path(address)
    if flags & os.O_PATH:
        fail(errno.ENOSYS)  # Such a descriptor can't be injected, and programs then fall back on openat.
    if flags & ~_VALID_FLAGS or mode & ~0o7777 or (mode and not flags & (os.O_CREAT | _O_TMPFILE)):
        fail(errno.EINVAL)
    if limits:
        # The kernel checks the caller's own limits on the walk.
        start = pin_descriptor(call, base) if path[:1] != "/" or limits & files.RESOLVE_IN_ROOT else AT_FDCWD
        found = files.try_openat2(start, path, files.open_how(os.O_PATH | flags & os.O_NOFOLLOW, 0, limits))
        name = ""
        if found == -errno.ENOENT and flags & os.O_CREAT:
            folder, slash, name = path.rpartition("/")
            found = files.try_openat2(start, folder + slash or ".", files.open_how(os.O_PATH, 0, limits))
            flags |= os.O_NOFOLLOW
        call.hold(found) if found >= 0 else fail(-found)
        if limits & files.RESOLVE_IN_ROOT:
            path = f"{name_of(found)}/{name}".removesuffix("/") or "/"
    _open(call, base, path, flags, mode)


def truncate(call: Call, path: int, length: int, *_: int) -> int:
    if length >> 63:
        fail(errno.EINVAL)
    call.lock_names()
    entry = resolve(call, AT_FDCWD, call.path(path), follow=True)
    if not stat.S_ISREG(entry.existing().st_mode):
        fail(errno.EISDIR if entry.is_folder else errno.EINVAL)
    if length > (call.view.setup.file_bytes or length):
        fail(errno.EFBIG)
    _judge(call, entry, file_acts.labels_of(call, entry), os.O_WRONLY | os.O_TRUNC)
    os.ftruncate(_perform(call, entry, os.O_WRONLY, 0), length)
    return 0


def _open(call: Call, base: int, path: str, flags: int, mode: int) -> None:
    creates, is_exclusive = flags & os.O_CREAT, flags & os.O_CREAT and flags & os.O_EXCL
    if creates and flags & os.O_DIRECTORY:
        fail(errno.EINVAL)
    if flags & _CHANGING:
        call.lock_names()
    entry = resolve(
        call, base, path, not (is_exclusive or flags & os.O_NOFOLLOW), keep_dots=bool(creates) and path[-1:] == "/"
    )
    if creates and entry.slash and not entry.is_dots:
        fail(errno.EISDIR)
    if entry.status is None and creates:
        if entry.path == LOGINS_PATH:
            raise Consult(Login())
        return _create(call, entry, flags, mode)
    status = entry.existing()
    if is_exclusive:
        fail(errno.EEXIST)
    if flags & os.O_DIRECTORY and not entry.is_folder:
        fail(errno.ENOTDIR)
    if stat.S_ISLNK(status.st_mode):
        fail(errno.ELOOP)
    if flags & _O_TMPFILE:
        return _create_unnamed(call, pinned(call, entry), flags, mode)
    if entry.is_folder and flags & _CHANGING:
        fail(errno.EISDIR)
    if stat.S_ISSOCK(status.st_mode):
        is_the_hooks = entry.path.startswith(f"{call.view.setup.hooks_folder}/")
        return _connect_a_hook(call, entry, flags) if is_the_hooks else fail(errno.ENXIO)
    if stat.S_ISCHR(status.st_mode) and status.st_rdev == _CONTROLLING_TERMINAL:
        entry = resolve(call, AT_FDCWD, _terminal_of(call), follow=False)
        if entry.path == call.view.setup.terminal:
            call.consult_once(TerminalUse())
    elif entry.descriptor is not None and _asks_no_more_than_it_has(call, entry, flags):
        return _hand_over(call, entry, flags)
    labels = file_acts.labels_of(call, entry)
    if (substitute := _judge(call, entry, labels, flags, path)) is not None:
        return _give_substitute(call, substitute, flags, status)
    if labels.is_trust_bundle and not flags & _CHANGING and stat.S_ISREG(status.st_mode):
        from ..trust_bundles import with_the_authority

        if bundle := with_the_authority(call, entry):
            return _give_substitute(call, bundle, flags)
    if labels.may_repeat_a_secret and not flags & _CHANGING and (copy := key_copies.without_repeats(call, entry)):
        return _give_substitute(call, copy, flags, status)
    return _hand_over(call, entry, flags)


def _terminal_of(call: Call) -> str:
    """What /dev/tty means to the caller."""
    device = procfs.stat(call.thread).terminal
    if os.major(device) != proc_and_tty.PTY_MAJOR:
        fail(errno.ENXIO)
    return f"/dev/pts/{os.minor(device)}"


def _connect_a_hook(call: Call, entry: Entry, flags: int) -> None:
    """So that the hook's client can be a shell script, which starts several times sooner than Python."""
    with socket.socket(socket.AF_UNIX) as link:
        link.setblocking(False)
        link.connect(files.own_link(pinned(call, entry).folder))
        link.setblocking(True)
        call.give_descriptor(link.fileno(), flags)


def _asks_no_more_than_it_has(call: Call, entry: Entry, flags: int) -> bool:
    """/dev/stdout may be any file of the person's choosing."""
    held = call.descriptor(entry.descriptor or 0)
    held_flags = fcntl.fcntl(held, fcntl.F_GETFL)
    wanted = os.O_RDWR if flags & os.O_TRUNC and not flags & os.O_ACCMODE else flags & os.O_ACCMODE
    is_same = os.path.samestat(os.fstat(held), entry.existing()) and not held_flags & os.O_PATH
    return is_same and held_flags & os.O_ACCMODE in (wanted, os.O_RDWR)


def _judge(call: Call, entry: Entry, labels: PathLabels, flags: int, spelling: str = "") -> bytes | None:
    """Go on only if the existing file may be opened. Returns what the caller gets in its place, if anything.

    `spelling` is the path as an open gave it.
    """
    reads, writes = flags & os.O_ACCMODE != os.O_WRONLY, bool(flags & (os.O_ACCMODE | os.O_TRUNC))
    if file_acts.is_ordinary(call, entry, labels) or (labels.zone is Zone.DEVICE and not labels.rules):
        if writes:
            undo_hooks.keep_and_touch(call, Coming.WRITE, entry, labels)
        return None
    if labels.is_resolver_file and not writes and call.view.setup.resolver_file:
        return call.view.setup.resolver_file
    if labels.history and labels.zone is Zone.OUTSIDE and _is_for_its_own_program(call, entry, labels.history.programs):
        return b"" if writes else fail(errno.ENOENT)
    facts = file_acts.facts_of(call, entry, labels)
    key = call.view.policy.paths.key_of("read", labels, facts)
    if key and key.programs and not writes and _is_for_its_own_program(call, entry, key.programs, key.style):
        if key.style == "shell":
            call.view.shared.facts.note(Fact.SUBSTITUTE_READ, (entry.path, call.asker().lineage[0]))
        return key_copies.copy_of(call, entry, key.style)
    wanted = [action for action, is_wanted in (("write", writes), ("read", reads)) if is_wanted]
    requests = [file_acts.request(call, action, entry, labels, facts) for action in wanted]
    requests = [file_acts.as_opened(call, request, entry, labels, facts, spelling) for request in requests]
    is_unasked = key and key.style == "env" and not writes and file_acts.is_unasked_by_engine(call, entry.path)
    if is_unasked and not call.allows(requests[0]):
        call.view.note_quiet_refusal("read", entry.path, call.asker().program)
        return b""  # An error would make Gemini drop its extensions.
    for request in requests:
        file_checks.check_permission(entry, request)
    if writes and (flags & os.O_TRUNC or not flags & os.O_APPEND):
        file_checks.refuse_saving_a_substitute(call, entry, labels)
    if writes and labels.protected:
        draft_offers.offer_for_rewriting(call, entry, labels, requests[0], flags)
    copy = call.require(*requests) or ("placeholders" if WITH_PLACEHOLDERS in requests[-1].traits else "")
    if copy == "redacted":
        return _redacted(call, entry, requests[0]) if not writes else fail(errno.EACCES)
    if copy and not (requests[-1].siblings or WITH_PLACEHOLDERS in requests[-1].traits):
        fail(errno.EACCES)  # The answer was about another file that this search met.
    if key and reads and not key.programs:
        call.view.shared.facts.note(Fact.SUBSTITUTE_READ, (entry.path, None), False)
    if not writes:
        return key_copies.copy_of(call, entry, key.style) if key and copy else proc_and_tty.arguments_of(call, entry)
    linked_packages.separate_before_writing(call, entry, labels)
    undo_hooks.keep_and_touch(call, Coming.WRITE, entry, labels)
    style = key.style if key else key_copies.style_once_held(call, entry, labels)
    if spelling and style:
        key_copies.offer_draft(call, entry, style, flags, shows_values=reads and not copy)
    return None


def _is_for_its_own_program(call: Call, entry: Entry, programs: tuple[str, ...], style: str = "") -> bool:
    """A program that was told to open the file, such as `vim ~/.bash_history`, wants the real one."""
    if not file_acts.runs_one_of(call, programs):
        return False
    if style == "shell":
        return True
    name = entry.path[entry.path.rindex("/") :].replace("/.", ".")  # A bare `config` is more likely a subcommand.
    is_named = not call.asker().is_known_engine and any(name in word for word in procfs.arguments(call.thread)[1:])
    return not is_named


def _redacted(call: Call, entry: Entry, request: Request) -> bytes:
    from ...policy import redaction

    if REDACTABLE not in request.traits:
        call.refuse("read", entry.path, "only a redacted copy was allowed, and that can't stand in for it here")
    call.view.shared.facts.note(Fact.SUBSTITUTE_READ, (entry.path, None))
    return redaction.redacted(entry.contents(MAX_CONTENT_BYTES))


def _give_substitute(call: Call, content: bytes, flags: int, real: os.stat_result | None = None) -> None:
    copy = call.hold(files.memory_file(content))
    given = call.hold(os.open(files.own_link(copy), flags & os.O_ACCMODE))
    if real:  # Programs pass these on to what they save, or check them.
        os.utime(copy, ns=(real.st_atime_ns, real.st_mtime_ns))
        os.fchmod(copy, real.st_mode & 0o777)
    call.give_descriptor(given, flags)


def _create(call: Call, entry: Entry, flags: int, mode: int) -> None:
    labels = file_acts.labels_of(call, entry)
    if labels.history and labels.zone is Zone.OUTSIDE and _is_for_its_own_program(call, entry, labels.history.programs):
        return _give_substitute(call, b"", flags)
    request = file_acts.request(call, "write", entry, labels)
    file_checks.check_permission(entry, request)
    likely = draft_offers.likely_contents(call, entry, labels, request, flags) if labels.protected else None
    call.require(
        request if likely is None else file_acts.request(call, "write", entry, labels._replace(protected=None))
    )
    if not (style := key_copies.style_once_held(call, entry, labels)):
        file_checks.expect_key(call, entry, labels)
    call.take_umask()
    try:
        # With O_EXCL, a file that has appeared meanwhile is not opened as if it were new.
        opened = _perform(call, entry, flags | os.O_EXCL, mode)
    except FileExistsError:
        raise StartOver from None
    undo_hooks.created_file(call.worker, opened, entry.path, labels)
    call.worker.writers.note(call.thread, "created", entry.path, labels)
    file_checks.note_new_key(call, entry.path, os.fstat(opened))
    if likely is not None:
        os.write(opened, likely)
        raise draft_offers.asking_for_a_draft(entry.path, os.fstat(opened), flags | os.O_TRUNC)
    if style:
        key_copies.offer_draft(call, entry._replace(status=os.fstat(opened)), style, flags, shows_values=False)
    return call.give_descriptor(opened, flags)


def _create_unnamed(call: Call, folder: Entry, flags: int, mode: int) -> None:
    future = Entry(folder.folder, "#", os.path.join(folder.path, "#"), None)
    try:
        call.require(file_acts.request(call, "write", future, file_acts.labels_of(call, future)))
    except Consult:
        fail(errno.EOPNOTSUPP)  # Programs then make a named file, about which a card can say more.
    call.take_umask()
    opened = _perform(call, folder._replace(name="."), flags, mode)
    call.view.shared.marks.note_made(opened)
    call.give_descriptor(opened, flags)


def _try(entry: Entry, flags: int, mode: int = 0) -> int:
    """Never blocks, even if a FIFO has been put there since."""
    flags |= os.O_NONBLOCK | os.O_NOCTTY
    if entry.name:
        return files.try_openat2(entry.folder, entry.name, files.open_how(flags, mode, files.RESOLVE_NO_SYMLINKS))
    return files.try_openat2(AT_FDCWD, files.own_link(entry.folder), files.open_how(flags & ~os.O_NOFOLLOW, 0, 0))


def _perform(call: Call, entry: Entry, flags: int, mode: int) -> int:
    opened = _try(entry, flags, mode)
    if entry.status and opened in (-errno.ENOENT, -errno.ELOOP) and entry.name and not entry.path.startswith("/proc/"):
        raise StartOver
    call.hold(opened) if opened >= 0 else fail(-opened)
    if entry.status and not flags & _O_TMPFILE and not os.path.samestat(os.fstat(opened), entry.status):
        raise StartOver
    if not flags & os.O_NONBLOCK:
        os.set_blocking(opened, True)
    return opened


def _hand_over(call: Call, entry: Entry, flags: int) -> None:
    flags &= ~(os.O_CREAT | os.O_EXCL) if not stat.S_ISBLK(entry.existing().st_mode) else ~os.O_CREAT
    must_meet = not flags & os.O_NONBLOCK and flags & os.O_ACCMODE != os.O_RDWR and entry.path[0] == "/"
    if stat.S_ISFIFO(entry.existing().st_mode) and must_meet:
        return _meet_the_other_end(call, pinned(call, entry), flags)
    if flags & os.O_TRUNC and stat.S_ISREG(entry.existing().st_mode):
        entry = _same(pinned(call, entry), entry)  # Only the file that was judged and kept may be emptied.
    return call.give_descriptor(_perform(call, entry, flags, 0), flags)


def _same(held: Entry, judged: Entry) -> Entry:
    if not os.path.samestat(held.existing(), judged.existing()):
        raise StartOver
    return held


def _meet_the_other_end(call: Call, fifo: Entry, flags: int) -> None:
    def writer_finds_reader() -> bool:
        opened = _try(fifo, flags)
        if opened == -errno.ENXIO:
            return False
        with files.closing(opened if opened >= 0 else fail(-opened)):
            fcntl.fcntl(opened, fcntl.F_SETFL, flags)
            call.give_descriptor(opened, flags)
        return True

    path = f"{files.own_link(fifo.folder)}/{fifo.name}".rstrip("/")
    if flags & os.O_ACCMODE == os.O_WRONLY:
        return keep_trying(call, writer_finds_reader, fifo=path)
    # The quick path's open may have woken a writer that has come and gone. Only that descriptor shows it.
    probed = call.worker.probed
    is_probed = probed >= 0 and os.path.samestat(os.fstat(probed), fifo.existing())
    reader = call.hold(os.dup(probed)) if is_probed else _perform(call, fifo, flags, 0)
    fcntl.fcntl(reader, fcntl.F_SETFL, flags)

    def reader_finds_writer() -> bool:
        has_met = files.has_event(reader, select.POLLIN) or files.pipe_has_writer(reader)
        if has_met:
            call.give_descriptor(reader, flags)
        return has_met

    return keep_trying(call, reader_finds_writer, (reader, select.POLLIN), fifo=path)
