"""The one family of exceptions that the library raises."""


class LoaderError(Exception):
    """Any failure of the library. The message is one line, fit to show to a user."""


class FormatError(LoaderError):
    """The input is not a tape, disk, recording or program that the library can read."""


class LimitError(LoaderError):
    """The input is past one of the stated limits."""


class LossError(LoaderError):
    """The result cannot be made, or not without losing something, so nothing was written."""


class LossRefusedError(LossError):
    """Something would be lost, so nothing was written. With `allow_loss`, the same call goes on."""


class OptionError(LoaderError, ValueError):
    """An argument has a value that cannot work."""


class StorageError(LoaderError):
    """A file could not be read or written."""


class ExistsError(StorageError):
    """The file is already there, and was not to be overwritten."""


class DeviceError(LoaderError):
    """The sound card is missing, or stopped working."""
