"""Take a document out of its corpus, and bring it back."""

from django.db import transaction
from django.db.models import ProtectedError

from annotation.errors import Conflict
from annotation.models import Document, Segment, User
from annotation.services import actions
from annotation.services.corpora import documents, segment_ids
from annotation.services.editing.segment_edits import record_edit


def remove(*, document: Document, actor: User | None) -> bool:
    """Delete the document, and say so. If a run or a campaign may use it, exclude its segments instead."""
    corpus = document.corpus
    with transaction.atomic():
        documents.lock(corpus)
        # Runs and queues hold row ids in packed lists, where no foreign key protects them.
        if corpus.runs.filter(created__gte=document.created).exists() or corpus.campaigns.exists():
            document.segments.active().update(state=Segment.State.EXCLUDED)
            record_edit(actor, f"Excluded the document {document.name}", list(document.segments.all()))
            return False
        segment_ids.retire(document)
        actions.record(actor, corpus.pk, f"Deleted the document {document.name}")
        try:
            document.delete()
        except ProtectedError:
            raise Conflict(
                f"{document.name} has labels, so it stays. Exclude its segments instead."
            ) from None
        return True


def restore(*, document: Document, actor: User | None) -> None:
    with transaction.atomic():
        documents.lock(document.corpus)
        document.segments.filter(state=Segment.State.EXCLUDED).update(state=Segment.State.ACTIVE)
        record_edit(actor, f"Restored the document {document.name}", list(document.segments.all()))
