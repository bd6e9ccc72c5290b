"""One file of ready-made pairs into a campaign. It is checked in full before any of it is stored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from django.db import transaction

from alignment_engine.readers.pairs.records import PairReading
from alignment_engine.readers.tabular.rows import listing
from alignment_engine.scales import FOUR_GRADES
from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Corpus, Role, Scheme, User
from annotation.models.campaigns import DEFAULT_OVERLAP
from annotation.services import task_types
from annotation.services.accounts import people
from annotation.services.campaigns import campaigns
from annotation.services.corpora import documents
from annotation.services.db.bulk import chunks
from annotation.services.importing import label_storage, side_matching
from annotation.services.importing.import_options import Options
from annotation.services.importing.label_storage import PairLabels
from annotation.services.importing.reports import SAMPLE_SIZE, Report, State, excerpt, with_noun

GOLD_AUTHOR = "imported-gold"  # stands in for an adjudicator whom the file does not name


def campaign_for(*, corpus: Corpus, name: str, options: Options) -> Campaign:
    """The campaign of that name, or an unsaved one with the scale that it would get."""
    campaign = Campaign.objects.filter(name=name).first()
    if campaign is None:
        scheme = Scheme.of_scale(options.get("scale") or FOUR_GRADES)
        return Campaign(corpus=corpus, name=name, scheme_json=scheme.to_json())
    if campaign.corpus_id != corpus.pk or campaign.task not in task_types.having(task_types.Feature.IMPORT):
        raise Conflict(f"The name {name!r} belongs to a campaign of another corpus or task. Choose another.")
    if options.get("scale") not in (None, [], campaign.scale):
        scale = ", ".join(campaign.scale)
        raise Conflict(f"{name} keeps its scale: {scale}. Map the file's labels to it.", option="labels")
    return campaign


def rules_for(readings: Sequence[PairReading], options: Options) -> Options:
    """The overlap and policy under which the files' labels give the same gold as where they were made."""
    labellers: dict[frozenset[str], set[str]] = defaultdict(set)
    listed = [pair for reading in readings for pair in reading.pairs]
    for pair in listed:
        key = frozenset(side.segment_id or side.text for side in (pair.a, pair.b))
        labellers[key].update(
            answer.by for answer in pair.judgments if not (answer.is_extra or answer.is_set_aside)
        )
    sizes = Counter(len(names) for names in labellers.values() if names)
    shared = [size for size, _ in sizes.most_common() if size > 1]
    overlap = min(shared[0], campaigns.MAX_OVERLAP) if shared else 1 if sizes else DEFAULT_OVERLAP
    by_vote = any(pair.gold and pair.gold.decided_by == "majority" for pair in listed)
    policy = Campaign.Policy.MAJORITY if by_vote else Campaign.Policy.UNANIMOUS
    return {"overlap": options.get("overlap") or overlap, "policy": options.get("policy") or policy}


def import_file(
    *,
    corpus: Corpus,
    campaign_name: str,
    reading: PairReading,
    options: Options,
    rules: Options,
    store: bool,
    actor: User | None,
    progress: Callable[[float], object] = lambda share: None,
) -> Report:
    report = Report(reading.name, State.REFUSED, reading.error, reading.format, reading.encoding)
    report.columns, report.used_columns = reading.columns, reading.used_columns
    report.found_labels, report.warnings = reading.found_labels, list(reading.warnings)
    if reading.error:
        return report
    try:
        campaign = campaign_for(corpus=corpus, name=campaign_name, options=options)
        names = _user_names(corpus, reading, options.get("people", {}), actor)
        if store:
            with transaction.atomic():
                documents.lock(corpus)
                matched = side_matching.match(corpus=corpus, reading=reading)
                documents.add(corpus=corpus, source=reading.name, plan=matched.plan)
                users = _enrol(corpus, reading, names, actor)
                if campaign.pk is None:
                    scheme = campaign.scheme
                    campaign = campaigns.create(
                        corpus=corpus, name=campaign_name, run=None, scheme=scheme, actor=actor, **rules
                    )
                    report.warnings.append(_new_campaign_note(campaign.name, rules, "was"))
        else:
            matched = side_matching.match(corpus=corpus, reading=reading)
            if campaign.pk is None:
                report.warnings.append(_new_campaign_note(campaign.name, rules, "will be"))
    except Refused as error:
        return report.refuse(error)
    report.warnings += [
        *matched.plan.warnings[:20],
        *_similar_name_warnings(reading.name, set(names.values())),
    ]
    labelled = _by_pair(matched, names, report)
    counts = Counter(
        {"pairs": 0, "judgments": 0, "gold labels": 0, "predictions": 0, "segments": len(matched.plan.new)}
    )
    if store:
        label_storage.store(campaign, labelled, users, counts, progress)
    else:
        for pair in labelled:
            counts.update(pairs=1, judgments=len(pair.judgments), predictions=len(pair.predictions))
            counts["gold labels"] += pair.gold is not None
    if kept := counts.pop("kept", 0):
        report.warnings.append(
            f"{reading.name}: {with_noun(kept, 'labels')} given on this server outranked the file's."
        )
    report.present = counts.pop("present", 0)
    report.added = {noun.replace(" ", "_"): number for noun, number in counts.items()}
    report.sample = [
        {
            "left": excerpt(pair.a.text) or a,
            "right": excerpt(pair.b.text) or b,
            "labels": [
                {"by": names.get(x.by, x.by), "label": x.label, "is_prediction": x.is_prediction}
                for x in (*pair.judgments, *pair.predictions, *filter(None, [pair.gold]))
            ],
        }
        for pair, a, b in matched.pairs[:SAMPLE_SIZE]
    ]
    return report.conclude(stored=store, unit="labels")


def _new_campaign_note(name: str, rules: Options, verb: str) -> str:
    return (
        f"The campaign {name} {verb} opened with an overlap of {rules['overlap']} and the {rules['policy']} "
        "policy for gold. Both can be changed later."
    )


def _user_names(
    corpus: Corpus, reading: PairReading, renamed: dict[str, str], actor: User | None
) -> dict[str, str]:
    """Our user name for each person in the file."""
    found = {answer.by for pair in reading.pairs for answer in (*pair.judgments, *filter(None, [pair.gold]))}
    try:
        names = {by: people.checked_username(renamed.get(by, by) or GOLD_AUTHOR) for by in found}
    except Refused as error:
        raise Refused(f"{reading.name}: {error} Rename the annotator.", option="people") from None
    if actor and not actor.is_server_admin:
        # Otherwise any corpus's admin could put labels under a stranger's name, and enrol their account.
        others = User.objects.exclude(memberships__corpus=corpus.pk).exclude(username=GOLD_AUTHOR)
        stored = others.values_list("username", flat=True)
        strangers = [name for chunk in chunks(names.values()) for name in stored.filter(username__in=chunk)]
        if strangers:
            raise Conflict(
                f"{reading.name}: the accounts {listing(map(repr, strangers))} have no role in this corpus. "
                "Invite them first, or rename those annotators.",
                option="people",
            )
    return names


def _similar_name_warnings(file_name: str, names: set[str]) -> Iterator[str]:
    """Warn of names that differ only in case or a full stop: kappa would treat them as two people."""
    spellings: dict[str, str] = {}
    for name in sorted(names):
        if (first := spellings.setdefault(name.casefold().rstrip("."), name)) != name:
            yield f"{file_name}: {first!r} and {name!r} count as two people. If they are one, rename one."


def _enrol(
    corpus: Corpus, reading: PairReading, names: dict[str, str], actor: User | None
) -> dict[str, User]:
    """Find or create each account, and give it a role. A new one has no password until an admin acts."""
    annotators = {names[answer.by] for pair in reading.pairs for answer in pair.judgments}
    models = {names[answer.by] for pair in reading.pairs for answer in pair.judgments if answer.by_model}
    users = {}
    for name in sorted(set(names.values())):
        users[name] = user = User.objects.filter(username=name).first() or people.create(
            username=name, password=None, is_active=name != GOLD_AUTHOR, is_model=name in models
        )
        if name != GOLD_AUTHOR and not user.memberships.filter(corpus=corpus).exists():
            role = Role.ANNOTATOR if name in annotators else Role.ADJUDICATOR
            people.grant(user=user, corpus=corpus, role=role, actor=actor)
    return users


def _by_pair(matched: side_matching.Matched, names: dict[str, str], report: Report) -> list[PairLabels]:
    found: dict[frozenset[str], PairLabels] = {}
    revised = []
    for listed, a, b in matched.pairs:
        pair = found.setdefault(frozenset((a, b)), PairLabels(a, b))
        for answer in listed.judgments:
            earlier = pair.judgments.setdefault(names[answer.by], answer)
            if earlier.label != answer.label:
                revised.append(
                    f"{listed.where}: {answer.by} labelled this pair twice. The later label counts."
                )
            if not (earlier.created and answer.created and answer.created < earlier.created):
                pair.judgments[names[answer.by]] = answer
        pair.predictions |= {answer.by[:150]: answer for answer in listed.predictions}
        if listed.gold:
            pair.gold = replace(listed.gold, by=names[listed.gold.by])
    report.warnings += revised[:20]
    return list(found.values())
