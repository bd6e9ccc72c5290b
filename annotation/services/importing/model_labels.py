"""Keep models' labels, in files of pairs, from becoming people's judgments or gold."""

from collections.abc import Sequence

from alignment_engine.readers.pairs.records import PairReading
from alignment_engine.readers.tabular.rows import listing
from annotation.errors import Conflict
from annotation.models import Campaign, User
from annotation.models.accounts import folded
from annotation.services.importing.import_options import Options


def set_apart(readings: Sequence[PairReading], options: Sequence[Options]) -> None:
    """A label is a model's if its row or its author's account says so. It becomes a prediction."""
    accounts = set(User.objects.filter(is_model=True).values_list("folded_name", flat=True))
    voted = set()
    for reading, own in zip(readings, options, strict=True):
        renamed, models = own.get("people", {}), set()
        for pair in reading.pairs:
            people = []
            for answer in pair.judgments:
                name = renamed.get(answer.by, answer.by)
                if not (answer.by_model or folded(name) in accounts):
                    people.append(answer)
                elif answer.label:
                    if answer.by_model and not (answer.is_extra or answer.is_set_aside):
                        voted.add(pair.key)
                    answer.by, answer.is_prediction = name, True
                    pair.predictions.append(answer)
                    models.add(name)
            pair.judgments = people
        if models:
            reading.warnings.append(
                f"{reading.name}: the labels of {listing(map(repr, sorted(models)))} are model-labelled, so "
                "they are kept as predictions and make no gold."
            )
    for reading in readings:
        dropped = 0
        for pair in reading.pairs:
            if not (gold := pair.gold):
                continue
            is_voted = pair.key in voted and gold.decided_by not in ("adjudication", "known")
            if gold.by_model or is_voted or folded(gold.by) in accounts:
                pair.gold, dropped = None, dropped + 1
        if dropped:
            reading.warnings.append(
                f"{reading.name}: models had a part in {dropped:,} of its gold labels, so those pairs are "
                "left for people to label."
            )


def check_names(campaign: Campaign, reading: PairReading) -> None:
    """A file must not overwrite the labels that an endpoint's stored replies stand behind."""
    names = {answer.by for pair in reading.pairs for answer in pair.predictions}
    if campaign.pk and (taken := names & set(campaign.model_setups.values_list("name", flat=True))):
        raise Conflict(
            f"{reading.name}: {campaign.name} ran a model as {min(taken)!r}. Give the file's another name.",
            option="model",
        )
