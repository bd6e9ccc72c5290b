"""Create, find and remove corpora."""

import shutil
from functools import partial

from django.conf import settings
from django.db import IntegrityError, transaction

from alignment_engine.defaults import DEFAULT_LANGUAGE
from alignment_engine.text import check_language
from annotation.errors import Conflict, NotFound
from annotation.models import Corpus, User
from annotation.services import actions
from annotation.services.corpora import documents, original_files
from annotation.services.names import checked_name


def create(
    *,
    name: str,
    language: str = DEFAULT_LANGUAGE,
    description: str = "",
    actor: User | None = None,
    is_staged: bool = False,
) -> Corpus:
    name = checked_name(name, "corpus")
    try:
        with transaction.atomic():
            corpus = Corpus.objects.create(
                name=name, language=check_language(language), description=description, is_staged=is_staged
            )
            actions.record(actor, corpus.pk, f"Created the corpus {name}")
    except IntegrityError:
        raise Conflict(f"A corpus named {name!r} exists already. Choose another name.") from None
    return corpus


def named(name: str) -> Corpus:
    """Find a corpus for a command, which needs no authorisation."""
    corpus = Corpus.objects.filter(name=checked_name(name, "corpus")).first()
    if corpus is None:
        known = ", ".join(Corpus.objects.order_by("name").values_list("name", flat=True)[:20])
        hint = f"The corpora are: {known}." if known else "Create one with `goldalign import`."
        raise NotFound(f"There is no corpus named {name!r}. {hint}")
    return corpus


def languages(corpus: Corpus) -> list[str]:
    """The languages that its documents are in. Without documents, its own."""
    named = corpus.documents.values_list("language", flat=True).distinct()
    return sorted({language or corpus.language for language in named}) or [corpus.language]


@transaction.atomic
def describe(*, corpus: Corpus, description: str, actor: User | None) -> Corpus:
    corpus.description = description
    corpus.save(update_fields=["description"])
    actions.record(actor, corpus.pk, "Changed the description")
    return corpus


@transaction.atomic
def remove(*, corpus: Corpus, actor: User | None) -> None:
    documents.lock(corpus)
    if corpus.campaigns.exists():
        raise Conflict(f"The corpus {corpus.name} has campaigns, which may hold labels, so it stays.")
    actions.record(actor, None, f"Removed the corpus {corpus.name}")
    shutil.rmtree(settings.CACHE / "ranker" / str(corpus.pk), ignore_errors=True)
    kept = [
        *corpus.originals.values_list("digest", flat=True),
        *original_files.uploaded(batch__corpus=corpus),
    ]
    transaction.on_commit(partial(original_files.release, kept))
    corpus.delete()
