"""The virtual environments that tools keep for this workspace outside it, named after a hash of its path."""

import contextlib
import os
from collections.abc import Iterator

from ..base import data_cache, folders


def environment_patterns(workspace: str, launch_folder: str) -> Iterator[str]:
    """For Python projects at the workspace's top, one folder down, or on the way to the launch folder."""
    candidates = [folder for folder in folders.ancestors(launch_folder) if folders.is_within(folder, workspace)]
    with contextlib.suppress(OSError), os.scandir(workspace) as entries:
        candidates += [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    known = data_cache.load("places.yaml")
    for folder in dict.fromkeys(candidates):
        if any(os.access(f"{folder}/{name}", os.F_OK) for name in known["python_project_files"]):
            yield from (pattern.format(_short_hash(folder + end)) for pattern, end in known["environments"].items())


def _short_hash(path: str) -> str:
    import base64
    import hashlib

    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest()[:6]).decode()
