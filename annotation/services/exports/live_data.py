"""The one way in which exports and releases read data that people are still changing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from annotation.errors import NotFound
from annotation.models import Campaign, Corpus
from annotation.services.db.snapshots import snapshot
from annotation.services.exports import pseudonyms


@contextmanager
def reading(corpus: Corpus, campaigns: Sequence[Campaign], *, pseudonymous: bool = False) -> Iterator[None]:
    """A snapshot in which `campaigns` are reloaded. With `pseudonymous`, every annotator has a pseudonym."""
    while True:
        if pseudonymous:
            pseudonyms.assign(corpus)
        with snapshot():
            if pseudonymous and pseudonyms.lacking(corpus):
                continue  # someone joined a moment ago
            for campaign in campaigns:
                try:
                    campaign.refresh_from_db()
                except Campaign.DoesNotExist:
                    raise NotFound(f"The campaign {campaign.name} has been removed.") from None
            yield
            return
