"""From text to words and terms."""

from alignment_engine.text.words import LANGUAGES, check_language, term_spans, terms

__all__ = ["LANGUAGES", "check_language", "term_spans", "terms"]
