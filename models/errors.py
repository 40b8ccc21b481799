"""The error that is the user's to fix."""


class InputError(Exception):
    """Bad input or configuration. The command line prints the message on one line, with no traceback."""
