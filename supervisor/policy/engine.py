"""What Stopline knows of the wrapped program."""

from typing import NamedTuple


class OpenState(NamedTuple):
    """Globs for the parts of an engine's state that its commands may use too."""

    readable: tuple[str, ...] = ()
    readable_if_new: tuple[str, ...] = ()  # if this session made them
    scratch: tuple[str, ...] = ()


class Engine(NamedTuple):
    """An engine without a preset has only a name."""

    name: str
    has_preset: bool = False
    programs: tuple[str, ...] = ()  # globs for the program files of its own further processes
    hosts: tuple[str, ...] = ()  # its API and login hosts, as in a `network` rule
    quiet_hosts: tuple[str, ...] = ()  # its telemetry and update checks, which are refused without a word
    quiet_paths: tuple[str, ...] = ()  # globs for what it reads unasked and does well without
    state: tuple[str, ...] = ()  # globs
    open_state: OpenState = OpenState()
    credentials: tuple[str, ...] = ()  # globs for files that only its own processes may use
    secret_variables: tuple[str, ...] = ()  # passed to it, and kept from the commands that it runs
    wrappers: tuple[str, ...] = ()  # regular expressions whose first group is the model's command in a shell's -c
    wraps_every_command: bool = False  # A shell line that fits no wrapper is not the model's.
    housekeeping: tuple[str, ...] = ()  # regular expressions for what it runs unasked
    private_entries: frozenset[str] = frozenset()  # NAME=value, kept from everything that it starts
    names: tuple[str, ...] = ()  # globs for what its own processes are called
    has_launcher: bool = False  # It is started by way of npx or the like.
    command_variables: tuple[str, ...] = ()  # globs for the names of those that it sets for its commands
    named_variables: frozenset[str] = frozenset()  # Its MCP servers name these, and get placeholders for them.
    tool_hosts: tuple[str, ...] = ()  # remote MCP servers, to which it may send such a placeholder
    login_pages: tuple[str, ...] = ()  # web addresses, without their queries
    keyring: tuple[str, ...] = ()  # the `service` of its entries there
    session_bus: str = ""  # that socket's real path, or its abstract name after an @
