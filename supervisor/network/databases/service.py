"""Handing a database connection to its protocol, whose module is loaded on need."""

import importlib

from ..channel import splice
from ..relay.relayed import Relayed
from .gate import DatabaseGate, Databases


def serve(databases: Databases, protocol: str, relayed: Relayed, is_tunnel: bool) -> None:
    gate = DatabaseGate(databases, protocol, relayed, is_tunnel)
    if gate.is_let_pass():
        splice(relayed.client, relayed.server)
    else:
        importlib.import_module(f".{protocol}", __package__).serve(relayed.client, relayed.server, gate)
