"""Show annotators a model's label, record who saw it, and keep a random share of the pairs blind."""

import hashlib
from collections.abc import Sequence

from annotation.errors import NotFound, Refused
from annotation.models import Assignment, Campaign, Pair, User
from annotation.services import actions
from annotation.services.db import bulk, raw_sql
from annotation.services.db.locks import locked

MIN_BLIND_SHARE = 0.05


def change(*, campaign: Campaign, model: str, blind_share: float | None, actor: User | None) -> Campaign:
    """An empty `model` turns suggestions off. Pairs that are in hand stay as they were handed out."""
    with locked(campaign) as campaign:
        share = campaign.blind_share if blind_share is None else blind_share
        if not MIN_BLIND_SHARE <= share < 1:
            raise Refused(f"The blind share must be from {MIN_BLIND_SHARE} to below 1, not {share}.")
        if model and not campaign.predictions.filter(model=model).exists():
            raise NotFound(f"The campaign {campaign.name} has no predictions by {model!r}.")
        campaign.suggesting_model, campaign.blind_share = model, share
        campaign.version += 1
        campaign.save(update_fields=["suggesting_model", "blind_share"])
        done = f"showed annotators the labels of {model}, with {share:.0%} of pairs blind"
        actions.record(
            actor, campaign.corpus_id, f"In {campaign.name}, {done if model else 'hid suggestions'}"
        )
    return campaign


def stays_blind(campaign: Campaign, key: tuple[int, int | None]) -> bool:
    """The lot falls by pair, so a blind pair is blind for everyone and still measures their agreement."""
    digest = hashlib.sha256(f"{campaign.created.timestamp()} {key}".encode()).digest()
    return int.from_bytes(digest[:4]) / 2**32 < campaign.blind_share


def attach(campaign: Campaign, handed_out: Sequence[Assignment]) -> None:
    """Call it under the lock. Check pairs get suggestions too, or they would stand out."""
    if not campaign.suggesting_model:
        return
    fresh = (a for a in handed_out if not (a.first_labelled or a.suggested_by))
    for chunk in bulk.chunks(a for a in fresh if a.pair.purpose != Pair.Purpose.TRAINING):
        keys = [(a.pair.segment_a_id, a.pair.segment_b_id) for a in chunk]
        rows = campaign.predictions.filter(
            model=campaign.suggesting_model,
            segment_a__in={a for a, _ in keys},
            segment_b__in={b for _, b in keys},
        )
        labels: dict[tuple[int, int | None], str] = {
            (a, b): label for a, b, label in rows.values_list("segment_a", "segment_b", "label")
        }
        for assignment, key in zip(chunk, keys, strict=True):
            if labels.get(key) and not stays_blind(campaign, key):
                assignment.suggested_by, assignment.suggested_label = campaign.suggesting_model, labels[key]
                assignment.saw_others = True  # which keeps the label out of kappa
                raw_sql.update(assignment, "suggested_by", "suggested_label", "saw_others")
