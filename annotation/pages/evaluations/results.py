"""What each kind of evaluation's page shows of its result: plots, one page of rows, and segments' texts."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict

from alignment_engine.aligners.slide_evaluation import ERRORS, outcome
from alignment_engine.evaluation.sweep import parts
from alignment_engine.text import terms, words
from annotation import charts
from annotation.models import Evaluation, Segment
from annotation.services import task_types
from annotation.services.db import bulk

Data = dict[str, Any]

_MAX_LINES = 6
_MAX_DECKS = 100  # on the page. The downloads have all
_SAMPLE_SIZE = 30  # of a cluster's most typical segments, whose words describe it
_ORDERS: dict[str, Callable[[Data], float]] = {
    "f": lambda row: -row["table"]["best"]["f"],
    "map": lambda row: -row["map"],
    "rdr": lambda row: row["table"]["rdr"],
}


def _segments(evaluation: Evaluation, ids: Iterable[str | None]) -> dict[str, Segment]:
    stored = Segment.objects.filter(corpus=evaluation.corpus_id).select_related("document")
    chunks = (stored.filter(key__in=keys) for keys in bulk.chunks(set(filter(None, ids))))
    return {segment.key: segment for chunk in chunks for segment in chunk}


def _alignment(evaluation: Evaluation, result: Data, query: QueryDict) -> Data:
    links = result["links"]
    if query.get("order") == "score":
        links = sorted(links, key=lambda link: -link[2])
    page = Paginator(links, 50).get_page(query.get("page"))
    segments = _segments(evaluation, (side for a, b, _ in page for side in (a, b)))
    campaigns = evaluation.corpus.campaigns.order_by("-pk")
    return {
        "page": page,
        "links": [(segments.get(a), segments.get(b), score) for a, b, score in page],
        "block_campaigns": [campaign for campaign in campaigns if task_types.of(campaign).has_blocks],
    }


def _sweep(evaluation: Evaluation, result: Data, query: QueryDict) -> Data:
    results = result["results"]
    names = [label or modalities for label, modalities, _ in _distinct_parts(results[0])]
    part = next((number for number in range(len(names)) if str(number) == query.get("part")), 0)
    order = query.get("order") if query.get("order") in _ORDERS else "f"
    rows = [{**row, "number": n, "table": _distinct_parts(row)[part][2]} for n, row in enumerate(results, 1)]
    chosen = next((row for row in rows if str(row["number"]) == query.get("method")), None)
    if chosen:
        curve = chosen["curve"]
        series = {name.capitalize(): _by_threshold(curve[name]) for name in ("precision", "recall", "f")}
        del series["Precision"][sum(map(bool, curve["retrieved"])) :]  # of nothing, it is undefined
        return {
            "chosen": chosen,
            "parts": _distinct_parts(chosen),
            "plots": [
                charts.lines("Precision, recall and F by threshold", series, "Threshold", "Share", y_max=1),
                _precision_by_recall([chosen]),
            ],
        }
    # The top few are usually one representation under near-equal weights, and their lines would coincide.
    leaders = {row["method"]["name"]: row for row in reversed(results) if row["method"]}
    own = [row for row in results if not row["method"]][: max(3, _MAX_LINES - len(leaders))]
    best = [row for row in results if any(row is leader for leader in leaders.values())]
    drawn = [*own, *best][:_MAX_LINES]
    f_series = {row["name"]: _by_threshold(row["curve"]["f"]) for row in drawn}
    return {
        "rows": sorted(rows, key=_ORDERS[order or "f"]),
        "leader": results[0],
        "part_names": list(enumerate(names)),
        "part": part,
        "order": order,
        "plots": [_precision_by_recall(drawn), charts.lines("F by threshold", f_series, "Threshold", "F")],
    }


def _distinct_parts(row: Data) -> list[tuple[str, str, Data]]:
    """The table of an only label, or an only modality pair, would repeat the overall one."""
    return parts({**row, **{key: [] for key in ("labels", "modalities") if len(row[key]) == 1}})


def _by_threshold(values: list[float]) -> list[charts.Point]:
    return [(step / 100, value) for step, value in enumerate(values)]


def _precision_by_recall(rows: list[Data]) -> str:
    columns = ("recall", "precision", "retrieved")
    series = {
        row["name"]: [
            (recall, precision)
            for recall, precision, retrieved in zip(*map(row["curve"].get, columns), strict=True)
            if retrieved
        ]
        for row in rows
    }
    return charts.lines("Precision against recall", series, "Recall", "Precision", y_max=1)


def _deck(deck: Data, all_types: list[Data]) -> Data:
    """A deck's figures, with a cell for each type of region that any deck has."""
    own = {part["region"]: part for part in deck["aligners"][0]["by_region"]}
    return deck | {"types": [own.get(part["region"]) for part in all_types]}


def _slides(evaluation: Evaluation, result: Data, query: QueryDict) -> Data:
    aligners = result["aligners"]
    names = [row["aligner"] for row in aligners]
    leader = max(aligners, key=lambda row: row["correct"])["aligner"]
    chosen = query["aligner"] if query.get("aligner") in names else leader
    wrong = [row for row in result["regions"] if outcome(row["links"][chosen], row["gold"]) != "correct"]
    page = Paginator(wrong, 25).get_page(query.get("page"))
    keys = (key for row in page for key in (row["region"], row["links"][chosen], *row["gold"]))
    segments = _segments(evaluation, keys)
    reductions = {(row["from"], row["to"]): row for row in result["error_reduction"]}
    accuracy = {row["aligner"]: row["raw_accuracy"] for row in aligners}
    return {
        "error_meanings": ERRORS,
        "names": names,
        "chosen": chosen,
        "plot": charts.bars("Raw accuracy", accuracy, "Aligner", "Raw accuracy", y_max=1),
        "by_type": list(zip(*(row["by_region"] for row in aligners), strict=True)),
        "deck_types": [part["region"] for part in aligners[0]["by_region"]],
        "decks": [_deck(deck, aligners[0]["by_region"]) for deck in result.get("decks", ())[:_MAX_DECKS]],
        "reductions": [(first, [reductions.get((first, second)) for second in names]) for first in names],
        "page": page,
        "mistakes": [
            {
                "region": segments.get(row["region"]),
                "error": outcome(row["links"][chosen], row["gold"]),
                "link": segments.get(row["links"][chosen]),
                "gold": [segments.get(key) for key in row["gold"]],
            }
            for row in page
        ],
    }


def _clustering(evaluation: Evaluation, result: Data, query: QueryDict) -> Data:
    clusters, topics = result["clusters"], result["topics"]
    chosen = next((one for one in clusters if str(one["cluster"]) == query.get("cluster")), clusters[0])
    page = Paginator(chosen["members"], 50).get_page(query.get("page"))
    samples = [[member["segment_id"] for member in one["members"][:_SAMPLE_SIZE]] for one in clusters]
    segments = _segments(evaluation, chain(*samples, (member["segment_id"] for member in page)))
    texts = [[segments[key].text for key in keys if key in segments] for keys in samples]
    matched = {row["cluster"]: row for row in (result["scores"] or {}).get("matching", ())}
    topic_counts = Counter(topic for m in chosen["members"] for topic in topics.get(m["segment_id"], ()))
    return {
        "clusters": [
            {**one, "words": top, "match": matched.get(one["cluster"])}
            for one, top in zip(clusters, _distinctive_words(texts, evaluation.corpus.language), strict=True)
        ],
        "chosen": chosen,
        "held": topic_counts.most_common(8),
        "page": page,
        "members": [
            (segments.get(m["segment_id"]), m["membership"], topics.get(m["segment_id"], ())) for m in page
        ],
    }


def _distinctive_words(clusters: list[list[str]], language: str) -> list[list[str]]:
    """For each cluster, the words that are frequent in it and rare in the others."""
    spelling: dict[str, str] = {}
    counts: list[Counter[str]] = []
    for texts in clusters:
        counts.append(Counter())
        for text in texts:
            found = {term: word for word in words(text[:600], language) for term in terms(word, language)}
            counts[-1].update(found.keys())
            for term, word in found.items():
                spelling.setdefault(term, word.lower())
    everywhere: Counter[str] = Counter()
    for own in counts:
        everywhere.update(own)
    weighed = (Counter({term: count**2 / everywhere[term] for term, count in own.items()}) for own in counts)
    return [[spelling[term] for term, _ in own.most_common(4)] for own in weighed]


VIEWS = {"alignment": _alignment, "sweep": _sweep, "slides": _slides, "clustering": _clustering}
