"""Rank methods, and users' own systems, against one gold.

Methods share the terms and the evaluated pairs, and those of one family share their dot products.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import product, starmap
from typing import ClassVar

from alignment_engine.candidates.bands import BINS
from alignment_engine.defaults import DEFAULT_SCOPE, DEFAULT_WEIGHT
from alignment_engine.errors import InputError
from alignment_engine.evaluation.bias import cutoff_warnings, judged_cutoff
from alignment_engine.evaluation.gold import BYTES_PER_PAIR, EvaluatedPairs
from alignment_engine.evaluation.measures import measure_scores
from alignment_engine.evaluation.pair_scores import PairScorer
from alignment_engine.evaluation.results import Result, ResultTables
from alignment_engine.evaluation.uploads import Inputs
from alignment_engine.machine import map_in_threads, memory_limit, thread_count
from alignment_engine.records import Progress, languages_of
from alignment_engine.scoring.methods import Method, check_fits, fit_group, memory_needed, space_of
from alignment_engine.scoring.metrics import KULLBACK_LEIBLER
from alignment_engine.scoring.representations import REPRESENTATIONS
from alignment_engine.scoring.spaces import Space
from alignment_engine.scoring.weights import WEIGHTS, count_terms, weigh

THESIS_METRICS = ("cosine", "chord", "jaccard")
THESIS_METHODS = tuple(starmap(Method, product(REPRESENTATIONS, WEIGHTS, THESIS_METRICS)))

# The spaces of PCA and ICA are W with a column or two more, so their dot products start from VSM's.
_FROM_VSM = ("vsm", "pca", "ica")
_COUNTS = ("threshold", "retrieved", "found", "precision", "recall", "f")


def parts(result: Result) -> list[tuple[str, str, Result]]:
    """One method's summaries, each after its label and its modality pair. The overall one has neither."""
    labels = [(part["label"], "", part) for part in result["labels"]]
    pairs = [("", " / ".join(m or "none" for m in part["modalities"]), part) for part in result["modalities"]]
    return [("", "", result["overall"]), *labels, *pairs]


def _ranking_rows(result: Result) -> Iterator[Result]:
    for rank, row in enumerate(result["results"], 1):
        yield row | row["overall"] | row["overall"]["best"] | {"rank": rank, "method": row["name"]}


def _threshold_rows(result: Result) -> Iterator[Result]:
    for row in result["results"]:
        for label, modalities, part in parts(row):
            names = {"method": row["name"], "label": label, "modalities": modalities}
            yield from (part | counts | names for counts in part["rows"])


def _curve_rows(result: Result) -> Iterator[Result]:
    for row in result["results"]:
        for step in range(BINS + 1):
            counts = {name: values[step] for name, values in row["curve"].items()}
            yield {"method": row["name"], "threshold": step / BINS, **counts}


@dataclass(frozen=True)
class Sweep:
    methods: Sequence[str] = tuple(REPRESENTATIONS)
    weights: Sequence[str] = WEIGHTS
    metrics: Sequence[str] = THESIS_METRICS
    scope: str = DEFAULT_SCOPE
    seed: int = 0

    tables: ClassVar[ResultTables] = {
        "ranking": (_ranking_rows, ("rank", "method", *_COUNTS, "map", "rdr", "rdr_relative")),
        "thresholds": (_threshold_rows, ("method", "label", "modalities", *_COUNTS, "rdr", "rdr_relative")),
        "curves": (_curve_rows, ("method", *_COUNTS)),
    }

    def __str__(self) -> str:
        count = len(self.chosen_methods())
        return f"Sweep of {count} method{'' if count == 1 else 's'}" if count else "Evaluation of your scores"

    def chosen_methods(self) -> list[Method]:
        combined = product(self.methods, self.weights, self.metrics)
        # Embeddings take no weight, so all their weights are one method.
        methods = (Method(n, w if n in REPRESENTATIONS else DEFAULT_WEIGHT, m) for n, w, m in combined)
        return list(dict.fromkeys(methods))

    def check(self, inputs: Inputs) -> None:
        gold, largest = inputs.require_gold(), inputs.largest_group
        if not self.chosen_methods() and not inputs.systems:
            raise InputError(
                "There is nothing to evaluate. Choose a method, weight and metric, or give scores."
            )
        for method in self.chosen_methods():
            check_fits(method, largest)
        pairs = gold.with_negatives(inputs.segments)
        EvaluatedPairs(inputs.segments, pairs, self.scope, True, gold.labels)
        if not gold.judged_only:
            EvaluatedPairs.check_fits(inputs.segments, self.scope)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        return rank_methods(inputs, self.chosen_methods(), self.scope, self.seed, progress)


def rank_methods(
    inputs: Inputs,
    methods: Sequence[Method] = THESIS_METHODS,
    scope: str = DEFAULT_SCOPE,
    seed: int = 0,
    progress: Progress = lambda share: None,
) -> Result:
    """Evaluate `methods` and the inputs' own systems. The results come by best F, then MAP."""
    gold, segments, language = inputs.require_gold(), inputs.segments, inputs.language
    grades = gold.with_negatives(segments)
    evaluated = EvaluatedPairs(segments, grades, scope, gold.judged_only, gold.labels)
    results, warnings = [], [*gold.all_warnings(), *evaluated.warnings]
    for name, scores in inputs.systems.items():
        system, notes = evaluated.scores_of(scores, name)
        results.append(measure_scores(evaluated, system, name, None))
        warnings += notes
    if methods:
        results += _measure_methods(evaluated, methods, inputs, seed, progress)
    results.sort(key=lambda result: (-result["overall"]["best"]["f"], -result["map"], result["name"]))

    # Gold whose origin is on record has its warning already, and sources are not picked from candidates.
    look_for_cutoff = not gold.origin and not gold.settled
    if gold.judged_only:
        warnings.append(
            "Only judged pairs count. Recall leaves out the aligned pairs that nobody saw, "
            "and precision leaves out the retrieved pairs that nobody judged."
        )
        if look_for_cutoff and methods and (cutoff := judged_cutoff(segments, grades, scope, language)):
            warnings.append(cutoff.warning(str(Method())))
    elif look_for_cutoff:
        warnings += cutoff_warnings(results)
    pairs, aligned = len(evaluated.a), len(evaluated.aligned)
    return {
        "pairs": pairs,
        "aligned": aligned,
        "judged_only": gold.judged_only,
        "all_aligned_f": round(2 * aligned / (pairs + aligned), 6),  # the F of calling every pair aligned
        "warnings": warnings,
        "results": results,
    }


def _measure_methods(
    evaluated: EvaluatedPairs, methods: Sequence[Method], inputs: Inputs, seed: int, progress: Progress
) -> Iterator[Result]:
    """Measure the methods family by family, in as many threads as the memory allows."""
    largest = max(len(group.segments) for group in evaluated.groups)
    families: dict[tuple[object, ...], dict[str, list[Method]]] = {}
    for method in methods:
        check_fits(method, largest)
        is_divergence = method.metric == KULLBACK_LEIBLER
        basis = "vsm" if method.name in _FROM_VSM and not is_divergence else method.name
        family = families.setdefault((basis, method.weight, method.model, is_divergence), {})
        family.setdefault(method.name, []).append(method)

    scorer, groups, language = PairScorer(evaluated), evaluated.groups, inputs.language
    counts = [
        count_terms([s.text for s in segments], languages_of(segments, language)) for segments, *_ in groups
    ]

    def spaces(method: Method) -> Iterator[Space]:
        if method.name in REPRESENTATIONS:
            return (space_of(weigh(terms, method.weight), method, seed) for terms in counts)
        return (fit_group(group.segments, method, language, seed, inputs.cache_dir).space for group in groups)

    def measure_family(family: dict[str, list[Method]]) -> list[Result]:
        results, vsm = [], None
        for name, same_space in family.items():
            first = same_space[0]
            if len(family) == 1:
                products = scorer.products(spaces(first))
            else:
                vsm = vsm or scorer.products(spaces(Method("vsm", first.weight)))
                widths = [terms.shape[1] for terms in counts]
                products = vsm if name == "vsm" else scorer.extended(vsm, widths, spaces(first))
            scored = scorer.scores(products, [method.metric for method in same_space])
            for scores, method in zip(scored, same_space, strict=True):
                results.append(measure_scores(evaluated, scores, str(method), asdict(method)))
        return results

    bytes_per_thread = BYTES_PER_PAIR * len(evaluated.a) + max(memory_needed(m, largest) for m in methods)
    threads = min(thread_count(), len(families), memory_limit() // (2 * bytes_per_thread))
    for done, results in enumerate(map_in_threads(measure_family, families.values(), threads), start=1):
        yield from results
        progress(done / len(families))
