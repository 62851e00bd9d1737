"""The stub that judges each lookup before it leaves."""
