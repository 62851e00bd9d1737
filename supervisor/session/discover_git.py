"""What git would heed and run for this workspace, as found at launch."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping

from ..base import data_cache, folders
from ..base.projects import named_git_folder, shared_git_folder
from ..classify import git_repositories
from ..classify.git_repositories import StoredSetting

# Settings that name a file which git only reads.
_NAMES_A_FILE: tuple[str, ...] = (
    "core.excludesfile",
    "core.attributesfile",
    "commit.template",
    "gpg.ssh.allowedsignersfile",
)
_NAMES_A_FILE += (
    "gpg.ssh.revocationfile",
    "blame.ignorerevsfile",
    "mailmap.file",
    "diff.orderfile",
    "init.templatedir",
)
_real = os.path.realpath


def outer_git_folders(workspace: str) -> Iterator[str]:
    """A linked worktree's or a submodule's. It must point back here, or a planted .git file could claim any folder."""
    if shared := shared_git_folder(workspace):
        yield shared
    elif (folder := named_git_folder(workspace)) and any(
        key == "core.worktree" and _real(os.path.join(folder, value)) == workspace
        for _, key, value in git_repositories.settings_in([f"{folder}/config"])
    ):
        yield folder


def stored_settings(workspace: str | None, environment: Mapping[str, str]) -> list[StoredSetting]:
    """The machine's, the user's and the repository's."""
    system = (
        "" if environment.get("GIT_CONFIG_NOSYSTEM") == "1" else environment.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")
    )
    files = [system, environment.get("GIT_CONFIG_GLOBAL", "")]
    files += [f"{folders.xdg('XDG_CONFIG_HOME', '.config')}/git/config", f"{folders.home()}/.gitconfig"]
    if folder := workspace and git_repositories.git_folder_of(workspace):
        files += [f"{git_repositories.common_folder(folder)}/config", f"{folder}/config.worktree"]
    return list(git_repositories.settings_in(files))


def users_own(settings: Iterable[StoredSetting], workspace: str | None) -> list[StoredSetting]:
    """Not the repository's, nor those that it includes, nor any others that lie in the workspace."""
    git_folder = workspace and git_repositories.git_folder_of(workspace)
    roots = [root for root in (workspace, git_folder and git_repositories.common_folder(git_folder)) if root]
    own, others = [], set()
    for setting in settings:
        if setting.file in others or any(folders.is_within(_real(setting.file), root) for root in roots):
            others |= {setting.file, git_repositories.included_file(setting)}
        else:
            own.append(setting)
    return own


def included_files(settings: Iterable[StoredSetting]) -> Iterator[str]:
    return map(_real, filter(None, map(git_repositories.included_file, settings)))


def files_read(settings: Iterable[StoredSetting]) -> Iterator[str]:
    named = (os.path.expanduser(value) for _, key, value in settings if key in _NAMES_A_FILE)
    return (real for real in map(_real, filter(os.path.isabs, named)) if not folders.is_within(folders.home(), real))


def credential_settings(settings: Iterable[StoredSetting], workspace: str | None) -> Iterator[tuple[str, str]]:
    """Without a helper that lies in the workspace, where a session can change it."""
    for _, key, value in settings:
        paths = (os.path.expanduser(word.replace("$HOME", "~")) for word in _words_in(value) if "/" in word)
        if key.startswith("credential.") and not (
            workspace and any(folders.is_within(_real(path), workspace) for path in filter(os.path.isabs, paths))
        ):
            yield key, value


def _words_in(command: str) -> list[str]:
    return re.findall(r"[^\s\"'!;&|]+", command)


def relative_hook_folders(settings: Iterable[StoredSetting]) -> list[str]:
    """They start at the top of each work tree, also of one that the session adds."""
    return [folder for folder in _hook_folders(settings) if folder.partition("/")[0] not in ("", ".", "..")]


def _hook_folders(settings: Iterable[StoredSetting]) -> list[str]:
    return [
        os.path.normpath(os.path.expanduser(value)) for _, key, value in settings if key == "core.hookspath" and value
    ]


def what_git_runs(workspace: str | None, settings: list[StoredSetting]) -> Iterator[str]:
    """The hooks, scripts and included settings that are not where the shipped patterns look."""
    yield from included_files(settings)
    if workspace is None:
        return
    named = [_real(os.path.join(workspace, folder)) for folder in _hook_folders(settings)]
    named = [folder for folder in named if not folders.is_within(workspace, folder) and folder != os.devnull]
    yield from named
    if git_folder := git_repositories.git_folder_of(workspace):
        named.append(hooks := f"{git_repositories.common_folder(git_folder)}/hooks")
        if os.path.islink(hooks):
            yield _real(hooks)
    for folder in named:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            yield from (_real(hook.path) for hook in entries if hook.is_symlink())
    yield from _scripts_named(workspace, settings)


def _scripts_named(workspace: str, settings: Iterable[StoredSetting]) -> Iterator[str]:
    """Such as a filter's. An alias runs only when it is asked for, like a Makefile."""
    for _, key, value in settings:
        words = () if key.startswith(("alias.", "remote.", "branch.")) else _words_in(value)
        for path in filter(os.path.isfile, (os.path.join(workspace, os.path.expanduser(word)) for word in words)):
            if folders.is_within(real := _real(path), workspace):
                from ..policy.config_changes import doubtful_git_settings

                if doubtful_git_settings([(key, value)], data_cache.load("harmless_settings.yaml")):
                    yield real
