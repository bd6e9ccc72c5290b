"""A study that is also extended and merged, by jobs that may be killed halfway."""

from contextlib import suppress
from itertools import count
from unittest import mock

from django.db import connection, transaction
from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from annotation.models import Job
from annotation.services.campaigns import campaigns, merging
from annotation.services.db import turns
from tests.cast import add_document, assert_sound, run_jobs
from tests.stateful import invariants
from tests.stateful.machine import Study, pick, picks
from tests.stateful.model import Entry, Model, Question

kills = st.one_of(st.none(), st.integers(0, 120))


class Killed(BaseException):
    pass


def run_jobs_until_killed(statements):
    """The open transaction is lost, and nothing gets to clean up. The jobs' leases then run out."""
    depth, numbers = len(connection.savepoint_ids), count()

    def execute(run, sql, *arguments):
        may_die = any(connection.savepoint_ids[depth:]) or sql.startswith("SAVEPOINT")
        if not sql.startswith(("ROLLBACK", "RELEASE")) and next(numbers) >= statements and may_die:
            raise Killed
        return run(sql, *arguments)

    with (
        mock.patch.object(merging, "_PAIR_BATCH_SIZE", 1),
        mock.patch.object(turns, "TURN_SECONDS", 0),
        suppress(Killed),
        connection.execute_wrapper(execute),
    ):
        run_jobs()
    transaction.set_rollback(False)
    assert_sound()
    return Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.QUEUED)


def merge_models(model, side):
    """All of the side's labels are the later ones."""
    for key, theirs in side.questions.items():
        golds = {gold[key][0] for gold in (model.gold(), side.gold()) if key in gold}
        question = model.questions.setdefault(key, Question(theirs.lot))
        has_two_minds = False
        for name, label in theirs.counted.items():
            has_two_minds |= question.counted.get(name, label) != label
            entry = question.entries.setdefault(name, Entry())
            if not entry.has_labelled and name not in question.unblinded:
                entry.blind_label = label
            entry.state, entry.label, entry.is_lapsed = "labelled", label, False
            entry.has_seat = entry.has_labelled = True
        if side.outcome(key)[2] == "single" and len(question.counted) == 1:
            question.lot = 1.0
        model.settle()
        status, label, _ = model.outcome(key)
        question.needs_ruling |= len(golds | ({label} if status == "gold" else set())) > 1
        question.needs_ruling |= has_two_minds and question.ruling is None


class GrowingStudy(Study):
    def __init__(self, task):
        super().__init__(task)
        self.numbers = count()

    @initialize(labels=st.lists(picks, min_size=4, max_size=6), kill=st.integers(20, 120))
    def begin(self, labels, kill):
        """Among so many rules, a short run might otherwise meet neither."""
        Study.begin(self, 3, labels[::-1])
        self.import_and_extend(True, kill, "ann", labels[0])
        self.merge(2, labels, kill)

    def assert_queue_holds_the_rest(self):
        asked = self.task.asked(self.model.active)
        audits = self.campaign.batches.filter(origin="audit", is_live=True)
        queued = self.admin.progress(self.campaign)["pairs_queued"] - sum(a.end - a.frontier for a in audits)
        assert queued == len(asked - set(self.model.questions))
        assert self.admin.get("campaigns/study/extend").json()["message"] == ""

    @rule(is_speech=st.booleans(), kill=kills, name=st.sampled_from(["ann", "bob"]), label=picks)
    def import_and_extend(self, is_speech, kill, name, label):
        title = f"{'radio' if is_speech else 'wire'}{next(self.numbers)}"
        add_document(self.corpus, title, ["Storm damage."], modality="speech" if is_speech else "written")
        self.model.active.add(f"{title}:1")
        self.manage("post", "campaigns/study/extend")
        if kill is not None and run_jobs_until_killed(kill):
            invariants.check(self)
            self.work(name, 2, [label])
        places = set(self.campaign.pairs.values_list("pk", "score", "band", "origin").exclude(score=None))
        run_jobs()
        assert places <= set(self.campaign.pairs.values_list("pk", "score", "band", "origin"))
        self.assert_queue_holds_the_rest()

    @rule(overlap=st.integers(1, 2), labels=st.lists(picks, min_size=2, max_size=6), kill=kills)
    def merge(self, overlap, labels, kill):
        """People work in a second campaign, which is then merged into the first."""
        self.manage("post", "campaigns/study/extend")
        run_jobs()
        self.campaign.refresh_from_db()
        same = {
            name: getattr(self.campaign, name) for name in ("corpus", "run", "task", "task_options", "scheme")
        }
        other = campaigns.create(name=f"side{next(self.numbers)}", overlap=overlap, **same)
        self.manage("post", f"campaigns/{other.name}/extend")
        run_jobs()
        side = Model(self.model.members, self.model.active, overlap)
        for name, own in (("ann", labels[::2]), ("bob", labels[1::2])):
            if name in self.model.members - self.model.set_aside:
                for (key, shown), label in zip(
                    self.task.claim(self.team[name], other, len(own)), own, strict=False
                ):
                    label = pick(self.task.labels, label)
                    assert self.task.send(self.team[name], other, shown, "label", label).status_code == 201
                    side.questions.setdefault(key, Question(other.pairs.get(pk=shown["id"]).lot))
                    side.answer(name, key, "label", label)
        self.manage("post", f"campaigns/{other.name}/merge", target="study")
        if kill is not None and run_jobs_until_killed(kill):
            assert self.admin.get("corpora/storm/export", campaign="study").json()["code"] == "merge_pending"
        run_jobs()
        merge_models(self.model, side)
        self.assert_queue_holds_the_rest()
