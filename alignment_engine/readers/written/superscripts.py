"""Raised text as plain characters, so that 10⁶ does not become 106."""

import re

_RAISED = str.maketrans("0123456789+-−–=()ni.", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ·")
_HAS_RAISED_FORM = re.compile(r"(?:[0-9+\-−–=()ni,\s]|\.(?=[0-9]))+")
# Longer words, and these letters, end ordinals and abbreviations: 1st, 2e, No.
_EXPONENT = re.compile(r"\s*(?:[^\W\daeo]|(?=.*[\d+−/-])[\w+−()/.-]{2,12})\s*")


def raised(text: str) -> str:
    """`text` in Unicode's superscript characters. An exponent that has none follows a caret."""
    if _HAS_RAISED_FORM.fullmatch(text):
        return text.translate(_RAISED)
    if _EXPONENT.fullmatch(text):
        exponent = text.strip()
        return text.replace(exponent, f"^{exponent}" if len(exponent) == 1 else f"^({exponent})")
    return text
