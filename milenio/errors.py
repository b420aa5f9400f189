"""What can go wrong outside the library."""


class MilenioError(Exception):
    """A failure with a one-line message for the user."""


class NoScreenError(MilenioError):
    """An image holds no screen, which for a whole folder is no failure."""
