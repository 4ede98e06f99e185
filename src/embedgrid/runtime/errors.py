"""The exceptions that users are meant to read."""


class InputError(ValueError):
    """A file, setting or argument is wrong. The message is one line that says what to change."""


class UnsuitedError(InputError):
    """Each part is fine, but they do not go together, or do not suit the data. Such a job or candidate is skipped."""
