"""The one error that the engine raises on purpose."""


class InputError(ValueError):
    """Input was refused. The message says what was wrong, where, and what to do."""
