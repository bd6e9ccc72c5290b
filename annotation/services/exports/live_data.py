"""The one way in which exports and releases read data that people are still changing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from annotation.errors import NotFound
from annotation.models import Campaign, Corpus, User
from annotation.services.db.snapshots import snapshot
from annotation.services.exports import pseudonyms
from annotation.services.gold import reapply


def apply_pending_rules(campaigns: Sequence[Campaign], actor: User | None) -> None:
    """Call this before `reading`. A web request, which has an `actor`, is refused rather than kept long."""
    for campaign in campaigns:
        reapply.finish(campaign, bounded=actor is not None)


@contextmanager
def reading(corpus: Corpus, campaigns: Sequence[Campaign], *, pseudonymous: bool = False) -> Iterator[None]:
    """A snapshot in which `campaigns` are reloaded, and all of their gold follows their rules.

    With `pseudonymous`, every annotator has a pseudonym in it.
    """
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
                reapply.require_applied(campaign)
            yield
            return
