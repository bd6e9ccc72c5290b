"""From text to words, terms and sentences."""

from alignment_engine.text.languages import LANGUAGES, check_language
from alignment_engine.text.sentences import sentence_spans
from alignment_engine.text.words import term_spans, terms, words

__all__ = ["LANGUAGES", "check_language", "sentence_spans", "term_spans", "terms", "words"]
