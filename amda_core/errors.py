"""The error that users see."""


class AmdaError(Exception):
    """Something the user can mend. The message says which file, what is wrong and what to do."""
