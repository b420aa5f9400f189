"""What can go wrong outside the library."""


class MilenioError(Exception):
    """A failure with a one-line message for the user."""
