"""All the classifiers of one ruleset, together."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .machine import MachinePaths
from .model import Autonomy, Ruleset
from .path_labels import PathPatterns
from .paths import PathPolicy
from .rules import Rules

if TYPE_CHECKING:
    from .hosts import HostPolicy


class PolicyData(NamedTuple):
    """What profiles/ and the user's rule files say. A session that reaches no host never needs the last two."""

    paths: PathPatterns
    network: Callable[[], Mapping[str, list[str]]]
    payment_hosts: Callable[[], Sequence[str]]


class Policy:
    def __init__(self, layout: MachinePaths, ruleset: Ruleset, autonomy: Autonomy, data: PolicyData) -> None:
        self.layout, self.ruleset, self.autonomy, self.data = layout, ruleset, autonomy, data
        self.paths = PathPolicy(layout, ruleset, autonomy, data.paths)
        self.rules = Rules(ruleset)

    @cached_property
    def hosts(self) -> "HostPolicy":
        from .hosts import HostPolicy

        return HostPolicy(self.rules, self.data.network(), self.data.payment_hosts())
