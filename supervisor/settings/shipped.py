"""The data in profiles/ that the policy is given, since it reads no files itself."""

from ..base import data_cache
from ..policy.path_labels import PathPatterns


def path_patterns() -> PathPatterns:
    return PathPatterns(*(data_cache.load(f"{name}.yaml") for name in PathPatterns._fields))
