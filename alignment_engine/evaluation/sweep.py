"""Rank methods, and users' own systems, against one gold.

Methods share the terms and the counted pairs, and those of one family share their dot products.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TypedDict

from alignment_engine.defaults import DEFAULT_LANGUAGE, DEFAULT_SCOPE
from alignment_engine.errors import InputError
from alignment_engine.evaluation.bias import cliff_warnings, drawn_from
from alignment_engine.evaluation.gold import BYTES_PER_PAIR, Counted, Gold, PairScores
from alignment_engine.evaluation.measures import Evaluation, evaluation_of
from alignment_engine.evaluation.pair_scores import PairScorer
from alignment_engine.machine import in_threads, memory_limit, thread_count
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import Method, check_fits, fit, memory_needed, space_of
from alignment_engine.scoring.metrics import KULLBACK_LEIBLER
from alignment_engine.scoring.representations import REPRESENTATIONS
from alignment_engine.scoring.spaces import Space
from alignment_engine.scoring.weights import WEIGHTS, count_terms, weigh

THESIS_METRICS = ("cosine", "chord", "jaccard")
THESIS_METHODS = tuple(
    Method(name, weight, metric)
    for name in REPRESENTATIONS
    for weight in WEIGHTS
    for metric in THESIS_METRICS
)


# The spaces of PCA and ICA are W with a column or two more, so their dot products start from VSM's.
_FROM_VSM = ("vsm", "pca", "ica")


class Sweep(TypedDict):
    pairs: int
    aligned: int
    judged_only: bool
    all_aligned_f: float  # the F of calling every pair aligned
    warnings: list[str]
    results: list[Evaluation]  # by best F, then MAP


def sweep(
    segments: Sequence[Segment],
    gold: Gold,
    methods: Iterable[Method] = THESIS_METHODS,
    scope: str = DEFAULT_SCOPE,
    language: str = DEFAULT_LANGUAGE,
    progress: Callable[[float], object] | None = None,
    *,
    judged_only: bool = False,
    systems: Mapping[str, PairScores] | None = None,
    labels: Sequence[str] | None = None,
    seed: int = 0,
    cache_dir: Path | None = None,
    find_origin: bool = True,
) -> Sweep:
    """Evaluate `methods`, and the named `systems` whose scores the caller supplies.

    A pair that the gold does not list is not aligned, or with `judged_only` is not counted.
    `labels` names the grades from 0. `progress` gets the share done, and may raise to cancel.
    `find_origin` looks for signs that the gold was drawn from one method's candidates.
    """
    methods = list(dict.fromkeys(methods))
    if not methods and not systems:
        raise InputError("There is nothing to evaluate. Choose a method, or supply a system's scores.")
    counted = Counted(segments, gold, scope, judged_only, labels)
    largest = max(len(group.texts) for group in counted.groups)
    families: dict[tuple[object, ...], dict[str, list[Method]]] = {}
    for method in methods:
        check_fits(method, largest)
        is_divergence = method.metric == KULLBACK_LEIBLER
        basis = "vsm" if method.name in _FROM_VSM and not is_divergence else method.name
        family = families.setdefault((basis, method.weight, method.model, is_divergence), {})
        family.setdefault(method.name, []).append(method)

    results, warnings = [], counted.warnings
    for name, scores in (systems or {}).items():
        own, notes = counted.scores_of(scores, name)
        results.append(evaluation_of(counted, own, name, None))
        warnings += notes

    if methods:
        scorer = PairScorer(counted)
        counts = [count_terms(group.texts, language) for group in counted.groups]

        def spaces(method: Method) -> Iterator[Space]:
            if method.name in REPRESENTATIONS:
                return (space_of(weigh(terms, method.weight), method, seed) for terms in counts)
            return (fit(group.texts, method, language, seed, cache_dir).space for group in counted.groups)

        def evaluate(family: dict[str, list[Method]]) -> list[Evaluation]:
            found, plain = [], None
            for alike in family.values():
                first = alike[0]
                if len(family) == 1:
                    products = scorer.products(spaces(first))
                else:
                    plain = plain or scorer.products(spaces(Method("vsm", first.weight)))
                    widths = [terms.shape[1] for terms in counts]
                    products = plain if first.name == "vsm" else scorer.extended(plain, widths, spaces(first))
                scored = scorer.scores(products, [method.metric for method in alike])
                found += [
                    evaluation_of(counted, own, str(method), asdict(method))
                    for own, method in zip(scored, alike, strict=True)
                ]
            return found

        each = BYTES_PER_PAIR * len(counted.a) + max(memory_needed(method, largest) for method in methods)
        threads = min(thread_count(), len(families), memory_limit() // (2 * each))
        for done, evaluations in enumerate(in_threads(evaluate, families.values(), threads), start=1):
            results += evaluations
            if progress:
                progress(done / len(families))

    results.sort(key=lambda result: (-result["overall"]["best"]["f"], -result["map"], result["name"]))
    if judged_only:
        warnings.append(
            "Only judged pairs count. Recall leaves out the aligned pairs that nobody saw, "
            "and precision leaves out the retrieved pairs that nobody judged."
        )
        if find_origin and methods and (cliff := drawn_from(segments, gold, Method(), scope, language)):
            warnings.append(cliff.warning(str(Method())))
    elif find_origin:
        warnings += cliff_warnings(results)
    pairs, aligned = len(counted.a), len(counted.aligned)
    return {
        "pairs": pairs,
        "aligned": aligned,
        "judged_only": judged_only,
        "all_aligned_f": round(2 * aligned / (pairs + aligned), 6),
        "warnings": warnings,
        "results": results,
    }
