"""Checking many files: finding them, sharing them among processes, caching, fixing and watching."""

from stepcheck.run.batch import Run, check_paths

__all__ = ["Run", "check_paths"]
