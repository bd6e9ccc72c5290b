"""Store one file whole or not at all, without holding up other people.

Its rows are written out of sight, in short transactions, and one quick step publishes them all. What a
failure or a crash leaves is never seen, and is deleted by the importer itself, by the next command, or by a
worker.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.db import DatabaseError, transaction
from django.db.models import Max, ProtectedError

from annotation.errors import Conflict, Refused, Unavailable
from annotation.models import Campaign, Corpus, Document, Segment, StagedImport, User
from annotation.services.corpora import corpora, documents
from annotation.services.db import process_locks, turns
from annotation.services.db.turns import Steps
from annotation.services.importing import label_storage

logger = logging.getLogger(__name__)

UNSAVED = 0  # a row id that nothing has, so that a corpus can be queried before it is created
CLEARING_SECONDS = 5  # how often a worker looks for abandoned imports

_DISK_FULL = {"SQLITE_FULL", "53100"}
_WRITE_FAILED = {"SQLITE_IOERR_WRITE", "SQLITE_IOERR_FSYNC", "SQLITE_IOERR_SHMSIZE"}


@contextmanager
def staged(corpus: Corpus, file_name: str) -> Iterator[StagedImport]:
    """Keep other imports and edits out of the corpus, which is created if it is unsaved.

    If the block fails before it has published, all that it wrote is taken out, a new corpus included.
    """
    with process_locks.hold(_lock_name(corpus)):
        staging = None
        try:
            _clear_up(corpus)
            yield (staging := _begin(corpus))
        except BaseException as error:
            _take_back(corpus, staging)
            if isinstance(error, DatabaseError) and (cause := disk_fault(error)):
                raise Unavailable(
                    f"{file_name} was not imported, and nothing of it is kept: {cause}. "
                    "Free some space, and import it again.",
                    code="disk_full",
                ) from None
            raise


def write(staging: StagedImport, steps: Steps) -> None:
    turns.run(steps, check=partial(_check_own, staging))


def publish(staging: StagedImport) -> None:
    """Make all the rows visible. It is the last step of a `write`."""
    corpus, campaign = staging.corpus, staging.campaign
    if corpus.is_staged:
        Corpus.with_staged.filter(pk=corpus.pk).update(is_staged=False)
        corpus.is_staged = False
    if campaign and campaign.is_staged:
        Campaign.with_staged.filter(pk=campaign.pk).update(is_staged=False)
    if staging.waiting_labels.exists():
        staging.is_published = True
        staging.save(update_fields=["is_published"])
    else:
        StagedImport.objects.filter(pk=staging.pk).delete()


def clear_abandoned() -> None:
    """Take out, or finish, the imports whose process has died."""
    for staging in StagedImport.objects.select_related("corpus"):
        with process_locks.hold(_lock_name(staging.corpus), wait=False) as is_abandoned:
            try:
                if is_abandoned:
                    _clear_up(staging.corpus)
            except (DatabaseError, Refused) as error:
                logger.warning("An import that was cut short could not be cleared up yet: %s", error)


def disk_fault(error: DatabaseError) -> str:
    """The cause in plain words, if the database could not write."""
    code = getattr(error.__cause__, "sqlite_errorname", None) or getattr(error.__cause__, "sqlstate", None)
    if code in _DISK_FULL:
        return "the database's disk is full"
    return "the database's disk is full, over its quota, or failing" if code in _WRITE_FAILED else ""


def _lock_name(corpus: Corpus) -> str:
    return f"import:{corpus.name}"


def _begin(corpus: Corpus) -> StagedImport:
    with transaction.atomic():
        # Another command may have created it while this one waited.
        found = Corpus.objects.filter(name=corpus.name).first()
        found = found or corpora.create(name=corpus.name, language=corpus.language, is_staged=True)
        corpus.pk, corpus.is_staged = found.pk, found.is_staged
        documents.lock(corpus)
        return StagedImport.objects.create(
            corpus=corpus,
            last_document=Document.with_staged.aggregate(last=Max("pk", default=0))["last"],
            last_segment=Segment.with_staged.aggregate(last=Max("pk", default=0))["last"],
        )


def _take_back(corpus: Corpus, staging: StagedImport | None) -> None:
    try:
        if not Corpus.objects.filter(pk=corpus.pk).exists():
            corpus.pk = UNSAVED
        if staging and (left := StagedImport.objects.filter(pk=staging.pk, is_published=False).first()):
            _discard(left)
    except DatabaseError as error:
        logger.info("What is left of a failed import will be deleted later: %s", error)


def _check_own(staging: StagedImport) -> None:
    if not StagedImport.objects.select_for_update(no_key=True).filter(pk=staging.pk).exists():
        raise Conflict("The server's data were replaced while this file was being stored. Import it again.")


def _clear_up(corpus: Corpus) -> None:
    for staging in StagedImport.objects.filter(corpus__name=corpus.name):
        if staging.is_published:
            write(staging, label_storage.storing_waiting(staging))
        else:
            _discard(staging)


def _discard(staging: StagedImport) -> None:
    write(staging, _discarding(staging))


def _discarding(staging: StagedImport) -> Steps:
    corpus = staging.corpus
    yield from turns.deleting(staging.waiting_labels.all(), size=10)
    for campaign in Campaign.with_staged.filter(corpus=corpus, is_staged=True):
        yield from label_storage.deleting_campaign(campaign)
    yield from turns.deleting(Segment.with_staged.filter(corpus=corpus, pk__gt=staging.last_segment))
    yield from turns.deleting(Document.with_staged.filter(corpus=corpus, pk__gt=staging.last_document))
    for user in User.objects.filter(pk__in=staging.new_users, memberships=None, is_server_admin=False):
        with suppress(ProtectedError):  # an import into another corpus has used the account since
            user.delete()
    StagedImport.objects.filter(pk=staging.pk).delete()
    if corpus.is_staged:
        corpus.actions.all().delete()
        corpus.delete()
