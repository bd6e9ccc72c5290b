"""Correct a document's group, modality or language. Its texts, ids and labels stay as they are."""

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from alignment_engine.text import check_language
from annotation.errors import Conflict, Refused
from annotation.models import Document, Pair, Segment, User
from annotation.services import actions
from annotation.services.corpora import documents
from annotation.services.runs import rescoring

MAX_NAME_LENGTH = 600  # as for an import


@transaction.atomic
def correct(*, document: Document, actor: User | None, **values: str) -> list[str]:
    """Set any of `group`, `modality` and `language`, and return warnings. No language means the corpus's."""
    values = {name: value.strip() for name, value in values.items()}
    for name, value in values.items():
        if len(value) > MAX_NAME_LENGTH or "\0" in value:
            raise Refused(f"The {name} cannot be used. Give a text of at most {MAX_NAME_LENGTH} characters.")
    if values.get("language"):
        values["language"] = check_language(values["language"])
    documents.lock(document.corpus)
    document.refresh_from_db()
    if changed := {name: value for name, value in values.items() if getattr(document, name) != value}:
        place = {name: changed.get(name, getattr(document, name)) for name in ("name", "group", "modality")}
        if document.corpus.documents.filter(**place).exclude(pk=document.pk).exists():
            raise Conflict(f"That group has another document named {document.name}, of the same modality.")
        rescoring.mark_edited(document.corpus_id, [document.group, changed.get("group", document.group)])
        moved = {"changed": timezone.now()} if changed.keys() - {"language"} else {}
        Document.objects.filter(pk=document.pk).update(**changed, **moved)
        document.refresh_from_db()
        described = ", ".join(f"{name} to {value!r}" for name, value in changed.items())
        actions.record(actor, document.corpus_id, f"In the document {document.name}, set {described}")
    warnings = []
    if is_alone(document):
        warnings.append(f"No other document is in the group of {document.name}, so it meets none.")
    own = Pair.objects.filter(Q(segment_a__document=document) | Q(segment_b__document=document))
    crossing = own.filter(purpose=Pair.Purpose.WORK, segment_b__isnull=False).exclude(
        segment_a__document__group=F("segment_b__document__group")
    )
    if "group" in changed and (count := crossing.count()):
        warnings.append(
            f"{count:,} of its started pairs are with documents of another group now. They keep their labels "
            "and gold, and no new ones are started."
        )
    return warnings


def is_alone(document: Document) -> bool:
    """Whether the corpus has other documents in use, but none in this one's group."""
    in_use = Exists(Segment.objects.active().filter(document=OuterRef("pk")))
    others = Document.objects.filter(in_use, corpus=document.corpus_id).exclude(pk=document.pk)
    return others.exists() and not others.filter(group=document.group).exists()
