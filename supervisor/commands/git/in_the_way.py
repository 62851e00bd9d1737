"""Files that git does not track, and would overwrite with those of another commit."""

import os
from collections.abc import Sequence

from ...base.folders import ancestors
from ..loss import LossScan, is_folder
from .repository import Repository

_MAX_PATHS_AT_ONCE = 500


def untracked_in_the_way(
    repository: Repository, revision: str, pathspecs: Sequence[str], is_forced: bool = True
) -> dict[str, str]:
    """Each with its state. Unless it is forced, git stops at any such file that it does not ignore."""
    options = ("--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--diff-filter=D")
    fields = (repository.ask("diff", *options, "--end-of-options", revision, "--", *pathspecs) or "").split("\0")
    arriving = {
        os.path.join(repository.top, name): record.split()[2]
        for record, name in zip(fields[::2], fields[1::2], strict=False)
        if not record.startswith(":160000")  # A submodule's folder is left as it is.
    }
    obstacles = list(dict.fromkeys(filter(None, (_obstacle(repository.top, path) for path in arriving))))
    scan = LossScan(repository.call)
    for start in range(0, len(obstacles), _MAX_PATHS_AT_ONCE):
        paths = obstacles[start : start + _MAX_PATHS_AT_ONCE]
        if not is_forced:
            ignored = repository.line("-c", "core.quotePath=false", "check-ignore", "--", *paths).split("\n")
            paths = [path for path in paths if path in ignored]
        files = [path for path in paths if os.path.isfile(path) and not os.path.islink(path)]
        blobs = dict(zip(files, repository.line("hash-object", "--no-filters", "--", *files).split(), strict=False))
        for path in paths:
            if blobs.get(path, "") != arriving.get(path):
                scan.add_tree(path)
    return scan.work.files | scan.outside.files


def _obstacle(top: str, path: str) -> str | None:
    """What stands at the path, or where one of its folders must be."""
    for folder in reversed(ancestors(path)[1:]):
        if len(folder) > len(top) and not is_folder(folder):
            return folder if os.path.lexists(folder) else None
    return path if os.path.lexists(path) else None
