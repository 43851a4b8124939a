"""The project's one error type."""


class DtError(Exception):
    """Something the user can put right. The message names the cause and, where there is one, the remedy."""
