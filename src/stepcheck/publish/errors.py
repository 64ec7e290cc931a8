"""The one error that publishing raises."""


class PublishError(Exception):
    """A document cannot be made. The message tells the user why."""
