"""Where things are on this machine, as found at launch. The policy itself never looks at the disk."""

from typing import NamedTuple

from .engine import OpenState


class MachinePaths(NamedTuple):
    """Every path is real and absolute. Fields named `*_patterns` hold globs."""

    home: str
    workspace: str | None = None
    launch_folder: str = "/"
    git_folders: tuple[str, ...] = ()  # a linked worktree's, which count as workspace
    added_folders: tuple[str, ...] = ()  # by --add-dir
    temp: str | None = None  # the session's own TMPDIR
    shared_temp: tuple[str, ...] = ("/tmp", "/var/tmp", "/dev/shm")
    caches: tuple[str, ...] = ()
    environment_patterns: tuple[str, ...] = ()  # the workspace's virtual environments that lie outside it
    toolchains: tuple[str, ...] = ()
    path_folders: tuple[str, ...] = ()  # the folders on PATH outside the workspace
    search_path: tuple[str, ...] = ()  # all of them, in order
    hook_folders: tuple[str, ...] = ()  # relative: where git's settings put the hooks of each work tree
    git_includes: tuple[str, ...] = ()  # files that the user's git settings include
    git_reads: tuple[str, ...] = ()  # other files that they name, such as a list of what to ignore
    git_credentials: tuple[tuple[str, str], ...] = ()  # their `credential` settings, which no session wrote
    repository_helpers: tuple[tuple[str, str], ...] = ()  # credential helpers that other settings name
    runs_outside: tuple[str, ...] = ()  # this workspace's hook folder, the approver's script and the like
    own_files: tuple[str, ...] = ()  # Stopline's code and settings: they can't be changed
    own_secrets: tuple[str, ...] = ()  # its state, terminal and channels: they can't be read either
    links: tuple[tuple[str, str], ...] = ()  # a guarded name that is a symlink, and where it really leads
    config_home: str = ""  # where ~/.config really is, if XDG says otherwise
    agent_sockets: tuple[str, ...] = ()  # ssh-agent's
    control_sockets: tuple[str, ...] = ()  # Docker's and tmux's, where variables name them
    container_engines: tuple[str, ...] = ()  # the paths and plain TCP endpoints that variables name
    trust_bundles: tuple[str, ...] = ()  # the system's authorities, and those that variables name
    state_patterns: tuple[str, ...] = ()  # the engine's
    open_state: OpenState = OpenState()
    credential_patterns: tuple[str, ...] = ()  # the engine's

    @property
    def work_folders(self) -> tuple[str, ...]:
        """The workspace, and the folders that were added to it."""
        return (self.workspace, *self.added_folders) if self.workspace else self.added_folders
