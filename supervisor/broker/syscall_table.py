"""To be deleted: the table is in policy/."""

from ..policy.syscall_table import F_SETOWN

__all__ = ["F_SETOWN"]
