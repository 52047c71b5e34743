"""What a call may raise."""


class Error(Exception):
    """The base of this package's errors. Raised itself, it means that the program failed."""


class InputError(Error, ValueError):
    """A workload, machine, study or argument is wrong. The message says what would mend it."""


class CapacityError(InputError):
    """The workload is so far past what the machine can do that there is no report."""


class ProgramNotFound(Error):
    """The `tilesim` program is not installed, or not where it was said to be."""
