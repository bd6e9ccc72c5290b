"""Every route that shows other people's labels, or the gold, records that its caller is no longer blind."""

import re

from annotation.models import Assignment, Judgment, KnownAnswer, Pair, Unblinding
from tests.access.routes import routes
from tests.cast import E, S

SHOW_LIVE_LABELS = {
    *("adjudications", "table-rows", "export", "export-file", "backup"),
    *("gold-links", "reader", "differing-pairs", "known-pairs"),
}
SHOW_FROZEN_LABELS = {"release-diff"}
SHOW_TIMES_OR_LOGS = {"recall", "server", "server-log"}  # so they differ on every walk
SHOW_WEIGHTED_COUNTS = {"annotators", "compare-campaigns"}  # which tell no single pair's label


def swap_labels(campaign):
    """Exchange two aligned labels that everyone gave equally often, so that no total changes."""
    for rows, fields in [
        (Pair.objects.filter(campaign=campaign), ["label"]),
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
    for pair in campaign.work_pairs:
        Assignment.objects.create(campaign=campaign, pair=pair, annotator=viewer, state="expired")
    own = Assignment.objects.filter(annotator=viewer)

    def walk():
        bodies, recorded = {}, set()
        for route in routes():
            if route.method == "get":
                Unblinding.objects.all().delete()
                own.update(saw_others=False)
                body = world.request(route, "root")[1]
                bodies[route.name, route.pattern] = re.sub(rb"[A-Za-z0-9]{64}", b"", body)  # CSRF tokens
                if Unblinding.objects.filter(user=viewer).exists() or own.filter(saw_others=True).exists():
                    recorded.add((route.name, route.pattern))
        return bodies, recorded

    before, recorded = walk()
    swap_labels(campaign)
    after, _ = walk()
    differing = {route for route in before if before[route] != after[route]}
    assert {name for name, _ in differing - recorded} <= SHOW_TIMES_OR_LOGS | SHOW_WEIGHTED_COUNTS
    assert {name for name, _ in recorded} == SHOW_LIVE_LABELS | SHOW_FROZEN_LABELS
