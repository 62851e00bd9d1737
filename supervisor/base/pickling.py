"""What `pickle` offers under these names, without the time that it takes to load its twin in pure Python."""

from _pickle import UnpicklingError, dumps, load, loads

__all__ = ["UnpicklingError", "dumps", "load", "loads"]
