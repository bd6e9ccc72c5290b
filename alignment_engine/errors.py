"""The one error that the engine raises on purpose."""

from collections.abc import Collection, Container, Iterable


class InputError(ValueError):
    """Input was refused. The message says what was wrong, where, and what to do."""


def check_choice(option: str, value: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"Unknown {option} {value!r}. Choose one of: {', '.join(choices)}.")


def check_ids(segment_ids: Iterable[str], known: Container[str], source: str) -> None:
    for segment_id in segment_ids:
        if segment_id not in known:
            raise InputError(
                f"{source} names the segment {segment_id!r}, which is not in the corpus. "
                "Use the corpus's own segment ids."
            )
