"""The campaign that ready-made pairs go into, and the rules that a new one takes from the files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from alignment_engine.readers.pairs.records import PairReading
from alignment_engine.scales import FOUR_GRADES
from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Corpus, Scheme
from annotation.models.accounts import folded
from annotation.models.campaigns import DEFAULT_OVERLAP
from annotation.services import task_types
from annotation.services.campaigns import campaigns, presets
from annotation.services.importing import imported_marks
from annotation.services.importing.import_options import Options, check_for_blocks
from annotation.services.task_types import fixed_sides


def find(*, corpus: Corpus, name: str, options: Options) -> Campaign:
    """The campaign of that name, or an unsaved one with the scale that it would get."""
    campaign = Campaign.objects.filter(name=name).first()
    if campaign and campaign.corpus_id == corpus.pk and task_types.of(campaign).has_blocks:
        check_for_blocks(options)
        return campaign
    if options.get("use") or options.get("documents"):
        raise Conflict(
            f"Blocks need a campaign that aligns documents, and {corpus.name} has none named {name!r}."
        )
    if campaign is None:
        sides = fixed_sides.options_for(corpus, None, "", bool(options.get("fixed_sides")))
        return Campaign(corpus=corpus, name=name, scheme_json=_scheme(options).to_json(), task_options=sides)
    if campaign.corpus_id != corpus.pk or campaign.task not in task_types.having(task_types.Feature.IMPORT):
        raise Conflict(f"The name {name!r} belongs to a campaign of another corpus or task. Choose another.")
    if options.get("scale") not in (None, [], campaign.scheme.names):
        scale = ", ".join(campaign.scheme.names)
        raise Conflict(f"{name} keeps its scale: {scale}. Map the file's labels to it.", option="labels")
    if options.get("unordered") and campaign.scheme.is_ordered:
        raise Conflict(f"The labels of {name} have an order, and an import does not change that.")
    if options.get("fixed_sides") and not fixed_sides.rule_of(campaign):
        raise Conflict(f"The sides of {name} are not fixed, and an import does not change that.")
    if options.get("aligned_from") and not campaign.scheme.is_ordered:
        raise Conflict(f"The labels of {name} have no order, so there is no lowest aligned one.")
    if options.get("aligned_from") not in (None, campaign.scheme.aligned_from):
        raise Conflict(
            f"{name} counts labels as aligned from {campaign.aligned_labels[0]} up, and an import does not "
            "change that. Change it in the campaign's rules, or give no lowest aligned grade."
        )
    return campaign


def _scheme(options: Options) -> Scheme:
    if not options.get("unordered"):
        return Scheme.of_scale(options.get("scale") or FOUR_GRADES, options.get("aligned_from", 1))
    if not options.get("scale") or options.get("aligned_from"):
        raise Refused("Name the labels that have no order, and no lowest aligned grade.", option="scale")
    return Scheme.of_labels(options["scale"])


def rules_for(readings: Sequence[PairReading], scheme: Scheme, options: Options) -> Options:
    """The rules under which the files' labels give the same gold as where they were made."""
    preset = presets.named(options["preset"]) if options.get("preset") else None
    listed = [pair for reading in readings for pair in reading.pairs]
    sizes = Counter(len(names) for names in _labellers(readings).values() if names)
    shared = [size for size, _ in sizes.most_common() if size > 1]
    unlabelled = preset.overlap if preset else DEFAULT_OVERLAP
    overlap = min(shared[0], campaigns.MAX_OVERLAP) if shared else 1 if sizes else unlabelled
    by_vote = any(pair.gold and pair.gold.decided_by == "majority" for pair in listed)
    policy = Campaign.Policy.MAJORITY if by_vote else Campaign.Policy.UNANIMOUS
    stated = {statement for reading in readings for statement in reading.aligned}
    names = scheme.names
    if scheme.is_ordered:
        scheme = Scheme.of_scale(
            names, options.get("aligned_from") or min(_fitting_cuts(stated, names), default=1)
        )
    elif (aligned := {label for label, is_aligned in stated if is_aligned}) != set(names):
        scheme = Scheme.of_labels(names, aligned)
    return {
        "overlap": options.get("overlap") or overlap,
        "policy": options.get("policy") or policy,
        "scheme": scheme,
        # What the authors of imported labels saw is unknown, so a report must not say that they saw more.
        "neighbours": not any(pair.judgments or pair.gold for pair in listed),
        "fixed_sides": bool(options.get("fixed_sides")),
        **imported_marks.rules_for(readings),
        **({"guidelines": preset.guidelines, "question": preset.question} if preset else {}),
    }


def _labellers(readings: Sequence[PairReading]) -> dict[frozenset[str], set[str]]:
    found: dict[frozenset[str], set[str]] = defaultdict(set)
    for pair in (pair for reading in readings for pair in reading.pairs):
        found[pair.key].update(
            folded(answer.by) for answer in pair.judgments if not (answer.is_extra or answer.is_set_aside)
        )
    return found


def labels_needed(readings: Sequence[PairReading], overlap: int) -> int:
    """How many labels the files' pairs lack, in a campaign that holds nothing else."""
    gold = {pair.key for reading in readings for pair in reading.pairs if pair.gold}
    return sum(max(overlap - len(names), 0) for key, names in _labellers(readings).items() if key not in gold)


def notes(campaign: Campaign, reading: PairReading, rules: Options, *, stored: bool) -> Iterator[str]:
    """What the importer should know about the campaign. It is unsaved if this file opens it."""
    scheme = campaign.scheme if campaign.pk else rules["scheme"]
    cut = f"{' and '.join(scheme.aligned_labels) or 'no label'} as aligned"
    if scheme.is_ordered:
        cut = f"labels as aligned from {scheme.aligned_labels[0]} up"
    if differing := [
        f"{label} as {'aligned' if is_aligned else 'not aligned'}"
        for label, is_aligned in sorted(reading.aligned)
        if is_aligned != (label in scheme.aligned_labels)
    ]:
        yield (
            f"{reading.name} counts {' and '.join(differing)}, but {campaign.name} counts {cut}. "
            "The campaign's rule holds. You can change it in the campaign's rules."
        )
    if campaign.pk is None:
        yield (
            f"The campaign {campaign.name} {'was' if stored else 'will be'} opened with an overlap of "
            f"{rules['overlap']} and the {rules['policy']} policy for gold, and counts {cut}. "
            "The overlap is how many people label each pair. "
            "These can be changed later."
        )
    elif not campaign.is_open:
        yield f"{campaign.name} is closed. Imported labels still change its gold, and new pairs wait."


def _fitting_cuts(stated: set[tuple[str, bool]], scale: list[str]) -> Iterator[int]:
    """The lowest aligned grades that agree with all that the files say."""
    for cut in range(1, len(scale)):
        if all((scale.index(label) >= cut) == is_aligned for label, is_aligned in stated):
            yield cut
