"""Telling a container engine's socket from another of such a name, without connecting to it."""

from ..database_servers import holder_of
from .fields import known


def is_an_engines(path: str) -> bool:
    return bool(holder_of(path, known()["programs"].__contains__))
