"""Notice text that is not in the language that it is marked with, by its function words."""

from collections import Counter
from collections.abc import Sequence

from alignment_engine.records import Segment
from alignment_engine.text.languages import LANGUAGES_WITH_RULES, fold, function_words
from alignment_engine.text.words import words

_SAMPLE_SIZE = 1000  # segments
_MAX_CHARACTERS = 400  # of each
_MIN_FUNCTION_WORDS = 2
_MIN_SHARE = 0.2  # of the segments that have enough function words to tell


def mismarked(
    segments: Sequence[Segment], language: str, min_share: float = _MIN_SHARE
) -> tuple[Segment, str] | None:
    """A segment and the language that it seems to be in, if many are marked as wrongly as it is."""
    told, suspects = 0, []
    for segment in segments[:: 1 + len(segments) // _SAMPLE_SIZE]:
        marked = segment.language or language
        if not function_words(marked):
            continue
        used = {fold(word, "und") for word in words(segment.text[:_MAX_CHARACTERS], "und")}
        counts = {code: len(used & function_words(code)) for code in LANGUAGES_WITH_RULES}
        likeliest = max(counts, key=counts.__getitem__)
        if counts[likeliest] >= _MIN_FUNCTION_WORDS:
            told += 1
            if counts[likeliest] >= 2 * counts[marked] + _MIN_FUNCTION_WORDS:
                suspects.append((segment, likeliest))
    for guess, count in Counter(guess for _, guess in suspects).most_common(1):
        if count >= max(2, min_share * told):
            return next(suspect for suspect in suspects if suspect[1] == guess)
    return None
