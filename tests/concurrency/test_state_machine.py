"""Seeded walks through everything that can happen to a campaign, beside a plain model of the labels."""

import random
import uuid
from collections import Counter
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from annotation.errors import Conflict
from annotation.models import Assignment, Campaign, Judgment, Origin, Pair
from annotation.services.campaigns import campaigns
from annotation.services.db.locks import locked
from annotation.services.gold import batches
from annotation.services.labelling import adjudication, judgments, queue
from annotation.services.runs import candidates
from annotation.services.server import verification
from tests.cast import E, S, X, run_jobs


class Walk:
    def __init__(self, campaign, team, judge, seed):
        self.campaign, self.team, self.judge, self.random = campaign, team, judge, random.Random(seed)
        self.given = {person: [] for person in team}  # every pair that each was ever handed
        self.answers = {}  # by person and pair: a label, or "" for a skip
        self.sent = []

    def claim(self, person, count=None):
        held = queue.claim(campaign=self.campaign, annotator=person, count=count or self.random.randint(1, 3))
        pair_ids = [assignment.pair_id for assignment in held]
        assert not any((person, pair_id) in self.answers for pair_id in pair_ids)
        self.given[person] += pair_ids
        return pair_ids

    def _send(self, person, pair_id, **body):
        body |= {"campaign": self.campaign, "annotator": person, "pair_id": pair_id}
        body["request_id"] = uuid.UUID(int=self.random.getrandbits(128))
        assert judgments.submit(**body).is_new
        self.sent.append(body)

    def _some_pair(self, person):
        """Mostly a recent one, whose lease may have ended."""
        given = self.given[person]
        return self.random.choice(given[-3:] if self.random.random() < 0.7 else given) if given else None

    def label(self, person, pair_id=None):
        if pair_id := pair_id or self._some_pair(person):
            self.answers[person, pair_id] = self.random.choice([S, S, S, E, X])
            self._send(person, pair_id, label=self.answers[person, pair_id])

    def skip(self, person):
        if pair_id := self._some_pair(person):
            self.answers[person, pair_id] = ""
            self._send(person, pair_id, action="skip")

    def undo(self, person):
        if not (pair_id := self._some_pair(person)):
            return
        if self.answers.pop((person, pair_id), None) is None:
            with pytest.raises(Conflict):
                self._send(person, pair_id, action="undo")
        else:
            self._send(person, pair_id, action="undo")

    def resend(self, person):
        if self.sent:
            assert not judgments.submit(**self.random.choice(self.sent)).is_new

    def expire(self, person):
        held = Assignment.objects.filter(annotator=person).exclude(lease_ends=None)
        held.update(lease_ends=timezone.now() - timedelta(seconds=1))

    def give_back(self, person):
        queue.give_back(campaign=self.campaign, annotator=person)

    def rerank(self, person):
        """A new order that also holds pairs which the campaign has already."""
        chosen = self.random.sample(candidates.read(self.campaign.run.candidates_id, 0, 40), 8)
        lefts, rights = [c.right for c in chosen], [c.left for c in chosen]
        with locked(self.campaign) as campaign:
            batches.retire(campaign, Origin.ADAPTIVE)
            batches.append(campaign, Origin.ADAPTIVE, candidates.pack(lefts, rights, np.nan))

    def adjudicate(self, person):
        if pair_id := self._some_pair(person):
            label = self.random.choice([E, X, None])
            ruling = {"adjudicator": self.judge, "label": label, "request_id": uuid.uuid4()}
            adjudication.submit(campaign=self.campaign, pair_id=pair_id, **ruling)
            if label:
                assert Pair.objects.values_list("status", "label").get(pk=pair_id) == ("gold", label)

    def change_rules(self, person):
        rules = {"overlap": self.random.randint(1, 3), "policy": self.random.choice(Campaign.Policy.values)}
        campaigns.change(campaign=self.campaign, actor=None, **rules)

    def step(self):
        moves = {self.claim: 10, self.label: 12, self.skip: 2, self.undo: 3, self.resend: 1, self.expire: 3}
        moves |= {self.give_back: 1, self.rerank: 1, self.adjudicate: 2, self.change_rules: 0.5}
        self.random.choices(list(moves), list(moves.values()))[0](self.random.choice(self.team))

    def check(self):
        assert verification.report()["problems"] == []
        answered = Assignment.objects.filter(state__in=["labelled", "skipped"]).select_related("annotator")
        assert {(a.annotator, a.pair_id): a.label for a in answered} == self.answers
        assert Judgment.objects.count() == len(self.sent)

    def finish(self):
        while work := [(person, pair_id) for person in self.team for pair_id in self.claim(person, 40)]:
            for person, pair_id in work:
                self.label(person, pair_id)


@pytest.mark.parametrize("seed", range(8))
def test_any_history_keeps_every_label_and_can_be_finished(campaign, ann, bob, cat, judge, seed):
    walk = Walk(campaign, [ann.user, bob.user, cat.user], judge.user, seed)
    for _ in range(12):
        for _ in range(25):
            walk.step()
        walk.check()
    walk.finish()
    run_jobs()
    walk.check()

    campaign.refresh_from_db()
    counted = Counter(Assignment.objects.counted().values_list("pair", flat=True))
    willing = Counter(pair_id for (_, pair_id), label in walk.answers.items() if label)
    answered = Counter(pair_id for _, pair_id in walk.answers)
    assert Pair.objects.count() == 40
    for pair_id in [pair.pk for pair in Pair.objects.all() if not pair.ruling]:
        # A pair with no ruling is short of labels only when everyone has labelled or skipped it.
        assert counted[pair_id] >= campaign.overlap or (counted[pair_id], answered[pair_id]) == (
            willing[pair_id],
            3,
        )
