"""The one exception that users are meant to read."""


class InputError(ValueError):
    """A file, setting or argument is wrong. The message is one line that says what to change."""
