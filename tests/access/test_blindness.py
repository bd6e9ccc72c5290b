"""Every route that shows other people's labels, or the gold, records that its caller is no longer blind."""

import re

from annotation.models import Assignment, Judgment, KnownAnswer, Pair, PairUnblinding, Unblinding
from tests.access.routes import routes
from tests.cast import E, S, X

SHOW_LIVE_LABELS = {
    *("adjudications", "table-rows", "export", "export-file", "backup"),
    *("gold-links", "reader", "differing-pairs", "known-pairs"),
    *("pairs", "pair-history", "gold-changes", "document-case", "gold-document"),
}
SHOW_FROZEN_LABELS = {"release-diff"}
SHOW_TIMES_OR_LOGS = {"recall", "server", "server-log"}  # so they differ on every walk
SHOW_WEIGHTED_COUNTS = {"annotators", "compare-campaigns"}  # which tell no single pair's label


def swap_labels(campaign):
    """Exchange two aligned labels that everyone gave equally often, so that no total changes."""
    for rows, fields in [
        (Pair.objects.filter(campaign=campaign), ["label", "known_label"]),
        (campaign.events.all(), ["label", "previous_label"]),
        (KnownAnswer.objects.filter(campaign=campaign), ["label"]),
        (Assignment.objects.filter(campaign=campaign), ["label", "blind_label"]),
        (Judgment.objects.filter(assignment__campaign=campaign), ["label"]),
    ]:
        for field in fields:
            exact, similar = (
                list(rows.filter(**{field: one}).values_list("pk", flat=True)) for one in (E, S)
            )
            rows.filter(pk__in=exact).update(**{field: S})
            rows.filter(pk__in=similar).update(**{field: E})


def test_each_route_that_shows_labels_records_it(world, campaign, ann, bob):
    viewer = world.people["root"].user
    ann.label(campaign, E)  # Bob said S
    bob.label(campaign, E)
    ann.label(campaign, S)
    lost = campaign.gold_pairs.earliest("pk")
    bob.judge(campaign, {"id": lost.pk}, X)
    bob.judge(campaign, {"id": lost.pk}, lost.label)

    def walk():
        bodies, recorded = {}, set()
        for route in routes():
            if route.method == "get":
                Unblinding.objects.all().delete()
                PairUnblinding.objects.all().delete()
                body = world.request(route, "root")[1]
                bodies[route.name, route.pattern] = re.sub(rb"[A-Za-z0-9]{64}", b"", body)  # CSRF tokens
                if Unblinding.objects.filter(user=viewer).exists():
                    recorded.add((route.name, route.pattern))
        return bodies, recorded

    world.people["root"].get("campaigns/pilot/agreement")  # once stored, its keys may change order
    before, recorded = walk()
    swap_labels(campaign)
    after, _ = walk()
    differing = {route for route in before if before[route] != after[route]}
    assert {name for name, _ in differing - recorded} <= SHOW_TIMES_OR_LOGS | SHOW_WEIGHTED_COUNTS
    assert {name for name, _ in recorded} == SHOW_LIVE_LABELS | SHOW_FROZEN_LABELS
