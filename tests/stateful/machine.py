"""Everything that can happen to a campaign, done to the product and to the model alike."""

import tempfile
from datetime import timedelta
from io import StringIO
from pathlib import Path
from unittest import mock

from django.core.management import call_command
from django.db import transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from annotation.models import Job, Segment
from annotation.services.accounts import people
from annotation.services.db import bulk
from annotation.services.gold import reapply
from annotation.services.jobs import jobs
from tests.cast import Person, make_corpus, run_jobs
from tests.stateful import invariants
from tests.stateful.model import Model, Question
from tests.stateful.tasks import DOCUMENTS, SEGMENTS

TEAM = ("ann", "bob", "cat")
names = st.sampled_from(TEAM)
picks = st.integers(0, 20)  # an index into whatever there is to choose from
with_pairs = precondition(lambda self: self.task.has_pairs)


def pick(choices, index):
    choices = list(choices)
    return choices[index % len(choices)] if choices else None


class Study(RuleBasedStateMachine):
    def __init__(self, task):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.task, self.corpus = task, make_corpus(documents=DOCUMENTS)
        self.campaign = task.open(self.corpus)
        self.team = {name: Person(name, self.corpus, "annotator") for name in TEAM}
        people.grant(user=self.team["cat"].user, corpus=self.corpus, role="researcher", actor=None)
        self.admin = Person("ada", self.corpus, "admin")
        self.model = Model(set(TEAM), set(SEGMENTS))
        self.given = {name: {} for name in TEAM}  # by key and purpose: the question as it was handed out
        self.known = {}  # by key: a training or check pair, as the API gives it
        self.has_checks = False
        self.last_gold, self.changes_seen, self.releases = {}, 0, {}

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def manage(self, method, path, /, **body):
        response = self.admin.send(method, path, **body)
        assert response.status_code < 300, response.content
        return response

    def stored(self, key):
        found = self.campaign.work_pairs.select_related("segment_a", "segment_b")
        return next(p for p in found if {p.segment_a.key, (p.segment_b or p.segment_a).key} == key)

    def meet(self, key, **facts):
        """The lot is drawn by the product, so the model is told it."""
        if key not in self.model.questions:
            self.model.questions[key] = Question(self.stored(key).lot, **facts)

    @invariant()
    def all_is_true(self):
        invariants.check(self)

    # Annotators

    @initialize(count=st.integers(0, 6), labels=st.lists(picks, min_size=2, max_size=4))
    def begin(self, count, labels):
        for name, label in zip(TEAM[:2], labels, strict=False):
            self.work(name, count + 1, [label, *labels][:count])

    @rule(name=names, count=st.integers(1, 6), labels=st.lists(picks, max_size=6))
    def work(self, name, count, labels):
        """Claim some questions, and answer the first ones."""
        if name not in self.model.members:
            assert self.team[name].post("campaigns/study/claim").status_code in (403, 404)
            return
        self.model.claim(name)
        before, held = set(self.model.held_by(name)), []
        for key, shown in self.task.claim(self.team[name], self.campaign, count):
            is_check = self.known.get(key, {}).get("purpose") == "check"
            purpose = "training" if shown["training"] else "check" if is_check else "work"
            if self.has_checks and (key, purpose) not in self.given[name] and purpose != "training":
                assert shown["id"] > 2**32, "while checks are on, no id may tell a pair's age"
            self.given[name][key, purpose] = shown
            held.append((key, purpose))
            if purpose == "work" and key not in before:
                self.meet(key)
                own = self.model.questions[key].entries.get(name)
                assert self.model.is_open and name not in self.model.set_aside
                assert self.model.is_wanted(key) and self.model.has_room(key)
                assert own is None or own.state == "expired"
                self.model.hold(name, key)
        assert {key for key, purpose in held if purpose == "work"} == set(self.model.held_by(name))
        invariants.questions_look_alike([self.given[name][one] for one in held])
        for one, label in zip(held, labels, strict=False):
            self.send(name, *one, "label", pick(self.task.labels, label))

    def send(self, name, key, purpose, action, label=None):
        model, shown = self.model, self.given[name][key, purpose]
        response = self.task.send(self.team[name], self.campaign, shown, action, label)
        if purpose == "work":
            is_answered = model.questions[key].entries[name].state in ("labelled", "skipped")
        else:
            is_answered = (name, key, purpose) in model.check_labels
        if (is_answered and not model.is_open) or (action == "undo" and not is_answered):
            assert response.status_code == 409, response.content
            return
        assert response.status_code == 201, response.content
        if purpose == "work":
            model.answer(name, key, action, label)
        elif action == "undo":
            del model.check_labels[name, key, purpose]
        else:
            model.check_labels[name, key, purpose] = label
        if purpose == "training":
            model.questions[key].unblinded.add(name)

    @rule(name=names, which=picks, action=st.sampled_from(["label", "label", "skip", "undo"]), label=picks)
    def answer_again(self, name, which, action, label):
        """Any question that they were ever handed, whatever became of its lease."""
        if name in self.model.members and (one := pick(reversed(self.given[name]), which)):
            self.send(name, *one, action, pick(self.task.labels, label) if action == "label" else None)

    @rule(name=names)
    def leases_lapse(self, name):
        held = self.campaign.assignments.filter(annotator__username=name).exclude(lease_ends=None)
        held.update(lease_ends=timezone.now() - timedelta(seconds=1))
        for entry in self.model.leased_by(name).values():
            entry.is_lapsed = True

    @rule(name=names)
    def give_back(self, name):
        if name in self.model.members:
            assert self.team[name].post("campaigns/study/give-back").status_code == 204
            self.model.end_leases(self.model.leased_by(name).values())

    @with_pairs
    @rule(name=names, which=picks, label=picks)
    def link(self, name, which, label):
        key, label = pick(self.task.keys, which), pick(self.task.labels, label)
        if name not in self.model.members or (key, "check") in self.given[name] or not self.model.is_open:
            return
        response = self.team[name].link(self.campaign, *sorted(key), label)
        if response.status_code == 403:
            assert name in self.model.set_aside or response.json()["code"] == "not_trained"
            return
        assert response.status_code == 201 and name not in self.model.set_aside, response.content
        self.meet(key)
        self.model.answer(name, key, "label", label)

    @rule()
    def annotator_downloads_labels(self):
        if "cat" in self.model.members:
            assert self.team["cat"].get("corpora/storm/tables/judgments").status_code == 200
            self.model.show_labels("cat")

    # Adjudicators and imports

    @rule(which=picks, label=st.one_of(picks, picks, st.none()), disputes_first=st.booleans())
    def adjudicate(self, which, label, disputes_first):
        disputed = sorted(self.model.having("disputed"), key=sorted) if disputes_first else []
        if key := pick(disputed or self.model.questions, which):
            label = None if label is None else pick(self.task.labels, label)
            response = self.admin.rule(self.campaign, {"id": self.stored(key).pk}, self.task.answer(label))
            assert response.status_code == 201, response.content
            self.model.rule(key, label)

    def import_row(self, key, **columns):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "labels.csv")
            path.write_text(
                f"segment_a,segment_b,{','.join(columns)}\n{','.join([*sorted(key), *columns.values()])}\n"
            )
            call_command(
                "import", "storm", str(path), "--pairs", "study", stdout=StringIO(), stderr=StringIO()
            )
        self.meet(key)

    @with_pairs
    @rule(name=names, which=picks, label=picks)
    def import_label(self, name, which, label):
        key, label = pick(self.task.keys, which), pick(self.task.labels, label)
        if key not in self.model.questions or name not in self.model.questions[key].entries:
            self.import_row(key, annotator=name, label=label)
            self.model.answer(name, key, "label", label, is_imported=True)

    @with_pairs
    @rule(which=picks, label=picks, linker=st.one_of(st.none(), names))
    def import_gold(self, which, label, linker):
        """Someone may then give the same label."""
        if (key := pick(self.task.keys, which)) not in self.model.questions:
            self.import_row(key, label=pick(self.task.labels, label), decided_by="adjudication")
            self.model.rule(key, pick(self.task.labels, label))
            if linker:
                self.link(linker, which, label)

    # Admins

    @rule(which=picks, label=picks, purpose=st.sampled_from(["training", "check"]))
    def add_known(self, which, label, purpose):
        key, label = pick(self.task.keys, which), pick(self.task.labels, label)
        body = {"segment_a": min(key), "segment_b": max(key), "label": self.task.answer(label)}
        response = self.admin.post("campaigns/study/known-pairs", purpose=purpose, **body)
        if response.status_code != 201:
            assert key in self.model.questions or not key <= self.model.active, response.content
            return
        self.known[key] = response.json()
        self.meet(key, began_as_known=True)
        self.model.questions[key].known = label
        self.model.settle()
        self.manage("patch", "campaigns/study/quality", pass_mark=0, check_rate=0.5)
        self.has_checks = True

    @precondition(lambda self: self.known)
    @rule(which=picks, label=st.one_of(st.none(), picks))
    def change_known(self, which, label):
        key = pick(self.known, which)
        address = f"campaigns/study/known-pairs/{self.known[key]['id']}"
        if label is None:
            self.manage("delete", address)
            del self.known[key]
        else:
            label = pick(self.task.labels, label)
            self.manage("patch", address, label=self.task.answer(label))
        self.model.questions[key].known = label
        self.model.settle()

    def apply(self, is_stopped, path, /, **body):
        """Make a change that reaches every pair. Its job may be stopped before it has got far."""
        if not is_stopped:
            self.manage("patch", path, **body)
            return
        with mock.patch.object(bulk, "CHUNK_SIZE", 1), mock.patch.object(reapply, "_CHUNKS_ON_REQUEST", 1):
            self.manage("patch", path, **body)
        for job in Job.objects.filter(state=Job.State.QUEUED, subject=self.campaign.subject):
            jobs.cancel(row=job, actor=None)

    @rule(
        overlap=st.integers(1, 3),
        overlap_share=st.sampled_from([1.0, 1.0, 0.5]),
        policy=st.sampled_from(["unanimous", "unanimous", "majority", "adjudicated"]),
        is_stopped=st.booleans(),
        then_release=st.booleans(),
    )
    def change_rules(self, is_stopped, then_release, **rules):
        self.apply(is_stopped, "campaigns/study", **rules)
        vars(self.model).update(rules)
        self.model.settle()
        if then_release:
            self.release()

    @rule(name=names, is_stopped=st.booleans())
    def set_aside_or_bring_back(self, name, is_stopped):
        if name in self.model.members:
            aside = name not in self.model.set_aside
            self.apply(is_stopped, f"campaigns/study/annotators/{name}", is_set_aside=aside)
            self.model.end_leases(self.model.leased_by(name).values())
            self.model.set_aside ^= {name}
            self.model.settle()

    @rule(name=names)
    def mistake_for_a_model(self, name):
        user = self.team[name].user
        if name not in self.model.set_aside and self.campaign.participants.filter(annotator=user).exists():
            for is_model in (True, False):
                people.change_account(user=user, actor=self.admin.user, is_model=is_model)
            run_jobs()
            self.model.end_leases(self.model.leased_by(name).values())
            self.model.set_aside |= {name}
            self.model.settle()

    @rule(name=names)
    def remove_or_readmit(self, name):
        if name in self.model.members:
            self.manage("delete", f"corpora/storm/people/{name}")
            self.model.end_leases(self.model.leased_by(name).values())
        else:
            for role in ["annotator", *["researcher"] * (name == "cat")]:
                people.grant(user=self.team[name].user, corpus=self.corpus, role=role, actor=None)
        self.model.members ^= {name}

    @rule()
    def close_or_reopen(self):
        self.model.is_open = not self.model.is_open
        self.manage("patch", "campaigns/study", is_open=self.model.is_open)

    @rule(segment=st.sampled_from(SEGMENTS), is_split=st.sampled_from([False, False, True]))
    def edit_segment(self, segment, is_split):
        if Segment.objects.get(key=segment).state == "replaced":
            return
        if segment not in self.model.active:
            self.manage("post", "corpora/storm/segments/restore", segments=[segment])
        elif is_split:
            parts = self.manage("post", "corpora/storm/segments/split", segment=segment, offsets=[9]).json()
            self.model.active |= {part["segment_id"] for part in parts["segments"]}
        else:
            self.manage("post", "corpora/storm/segments/exclude", segments=[segment])
        self.model.active ^= {segment}
        self.model.settle()

    @with_pairs
    @rule(seed=picks)
    def start_or_stop_audit(self, seed):
        if self.admin.post("campaigns/study/audits", size=3, seed=seed).status_code == 409:
            self.manage("post", "campaigns/study/audits/stop")
        run_jobs()

    @rule()
    def release(self):
        response = self.admin.post("corpora/storm/releases", campaign="study")
        run_jobs()
        if gold := self.model.gold():
            assert response.status_code == 202, response.content
            self.releases[Job.objects.get(pk=response.json()["id"]).result["number"]] = gold
        else:
            assert len(self.admin.get("corpora/storm/releases").json()["results"]) == len(self.releases)
