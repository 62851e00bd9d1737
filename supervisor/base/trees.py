"""Whole folder trees."""

import contextlib
import os


def remove_tree(folder: str) -> None:
    """Also where the session has taken away its own permissions, as Go does in its module cache."""
    try:
        os.rmdir(folder)
    except OSError:
        import shutil

        for parent, names, _ in os.walk(folder):
            for name in names:
                with contextlib.suppress(OSError):
                    if not os.path.islink(path := os.path.join(parent, name)):
                        os.chmod(path, 0o700)
        shutil.rmtree(folder, ignore_errors=True)
