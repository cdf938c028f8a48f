"""Errors that are the user's to fix. Every interface shows their message and no stack trace."""


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and what to do."""
