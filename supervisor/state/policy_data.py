"""The data that a policy is given, since it reads no files itself."""

from ..base import data_cache
from ..commands.index import payment_hosts
from ..policy.policy import PolicyData
from ..settings.shipped import path_patterns


def policy_data() -> PolicyData:
    return PolicyData(path_patterns(), lambda: data_cache.load("network.yaml"), payment_hosts)
