"""All the classifiers of one ruleset, together."""

from functools import cached_property
from typing import TYPE_CHECKING

from .machine import MachinePaths
from .model import Autonomy, Ruleset
from .paths import PathPolicy
from .rules import Rules

if TYPE_CHECKING:
    from .hosts import HostPolicy


class Policy:
    def __init__(self, layout: MachinePaths, ruleset: Ruleset, autonomy: Autonomy) -> None:
        self.layout, self.ruleset, self.autonomy = layout, ruleset, autonomy
        self.paths = PathPolicy(layout, ruleset, autonomy)
        self.rules = Rules(ruleset)

    @cached_property
    def hosts(self) -> "HostPolicy":
        from ..commands.index import payment_hosts
        from .hosts import HostPolicy

        return HostPolicy(self.rules, payment_hosts())
