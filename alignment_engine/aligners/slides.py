"""Beamer and Girju's aligners A to D: a slide region is a search query against the paper's regions."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import log

import numpy as np

from alignment_engine.aligners.by_score import query_blocks
from alignment_engine.aligners.links import PositionLink, Request
from alignment_engine.aligners.wordnet import WordNet
from alignment_engine.arrays import Floats, Integers
from alignment_engine.candidates.scope import group_members
from alignment_engine.errors import InputError
from alignment_engine.records import Segment
from alignment_engine.text import words
from alignment_engine.text.languages import stemmer

# The first two letters of the Penn Treebank tags of content words, and WordNet's names for them.
_CONTENT = {"NN": "noun", "VB": "verb", "JJ": "adj", "RB": "adv", "CD": "number"}

# A search term is the phrases that match it, and a phrase is its stems.
Phrase = tuple[str, ...]
Term = frozenset[Phrase]


def content_words(text: str) -> list[tuple[str, str]]:
    """The nouns, verbs, adjectives, adverbs and numbers of an English text, each with its part of speech."""
    from textblob.en import parser

    tokens = [token.replace("’", "'") for token in words(text, "en")]
    # The tagger takes any capitalised word that it does not know for a name, and headings are full of them.
    tagged = parser.find_tags([token.lower().removesuffix("'s") for token in tokens])
    return [(word, _CONTENT[tag[:2]]) for word, tag in tagged if tag[:2] in _CONTENT]


def slide_links(
    segments: Sequence[Segment], request: Request, *, count_matches: bool, expand: bool
) -> list[PositionLink]:
    """Each query's winner, by mean TF-IDF, or by terms matched with ties going to mean TF-IDF.

    With no source modality, the `slides` of a group are its queries, or every segment if it has none.
    """
    if request.language != "en":
        raise InputError(
            f"{request.method} tags English only, and the language is {request.language!r}. "
            "Use the method best, which works in every language."
        )
    wordnet = WordNet(request.wordnet) if expand else None
    term_of = cache(lambda word, part: _search_term(word, part, wordnet))
    links: dict[frozenset[int], PositionLink] = {}
    for members in group_members(segments).values():
        group = [segments[position] for position in members]
        modalities = {segment.modality for segment in group}
        source = "slides" if request.source is None and {"slides"} < modalities else request.source
        index = None
        for rows, targets, in_scope in query_blocks(group, request.scope, source):
            index = index or _TfIdfIndex([group[target].text for target in targets])
            for row, allowed in zip(rows, in_scope, strict=True):
                query = [term_of(*word) for word in content_words(group[row].text)]
                mean, matched = index.search(query)
                scores = (matched + mean / (1 + mean) if count_matches else mean) * allowed
                winner = scores.argmax()
                if scores[winner] > 0 and scores[winner] >= (request.threshold or 0):
                    ends = members[row], members[targets[winner]]
                    links.setdefault(frozenset(ends), (*ends, float(scores[winner])))
    return list(links.values())


def _stems(text: str) -> Phrase:
    stem = stemmer("en")
    return tuple(stem(word.lower().replace("’", "'")) for word in words(text, "en"))


def _search_term(word: str, part: str, wordnet: WordNet | None) -> Term:
    forms = {word}
    if wordnet is not None:
        import simplemma

        lemma = simplemma.lemmatize(word, lang="en").lower()
        forms |= wordnet.synonyms(lemma, part) or wordnet.synonyms(word, part)
    return frozenset(filter(None, map(_stems, forms)))


class _TfIdfIndex:
    """TF-IDF of any word or phrase in each region: its count there x log(1 + N / regions with it)."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        self._regions = [_stems(text) for text in texts]
        self._places: dict[str, list[tuple[int, int]]] = {}
        for region, stems in enumerate(self._regions):
            for place, stem in enumerate(stems):
                self._places.setdefault(stem, []).append((region, place))
        self._look_up = cache(self._scores_of)

    def search(self, query: Sequence[Term]) -> tuple[Floats, Floats]:
        """For each region, the mean TF-IDF of the query's terms, and how many of them it matches."""
        total, matched = np.zeros(self._size), np.zeros(self._size)
        for term in query:
            regions, scores = self._look_up(term)
            total[regions] += scores
            matched[regions] += 1
        return total / max(1, len(query)), matched

    def _scores_of(self, term: Term) -> tuple[Integers, Floats]:
        best: dict[int, float] = {}
        for phrase in term:
            counts = Counter(
                region
                for region, place in self._places.get(phrase[0], ())
                if self._regions[region][place : place + len(phrase)] == phrase
            )
            for region, count in counts.items():
                best[region] = max(best.get(region, 0), count * log(1 + self._size / len(counts)))
        return np.array(list(best), dtype=np.intp), np.array(list(best.values()))
