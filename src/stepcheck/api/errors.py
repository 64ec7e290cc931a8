"""The error for a call that the API cannot make sense of."""


class UsageError(ValueError):
    """Says what was wrong with the call, and what to write instead."""
