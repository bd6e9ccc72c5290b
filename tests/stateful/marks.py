"""A campaign with its own labels, fixed sides, tags and spans. The model votes on each character."""

from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule

from annotation.models import Scheme
from annotation.services.campaigns import campaigns
from tests.cast import make_run
from tests.stateful import invariants
from tests.stateful.machine import Study, names, pick, picks
from tests.stateful.tasks import Pairs

TAGS = ("hard", "loose")
spans = st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 3), st.integers(4, 7)), max_size=2)
some_marks = st.fixed_dictionaries({}, optional={"tags": st.sets(st.sampled_from(TAGS)), "spans": spans})


class Claims(Pairs):
    labels = ("supports", "supports", "neither", "contradicts")

    def open(self, corpus):
        return campaigns.create(
            corpus=corpus,
            name="study",
            run=make_run(corpus, threshold=0),
            scheme=Scheme.of_labels(self.labels[1:], ["supports", "contradicts"]),
            fixed_sides=True,
            tags=TAGS,
            spans=True,
        )

    def is_aligned(self, label):
        return label != "neither"


def as_sent(marks):
    sent = {"tags": sorted(marks["tags"])} if "tags" in marks else {}
    if "spans" in marks:
        side = {"a": "left", "b": "right"}
        sent["spans"] = [{"side": side[s], "start": start, "end": end} for s, start, end in marks["spans"]]
    return sent


def characters(spans):
    return {(side, i) for side, start, end in spans for i in range(start, end)}


def most_of(sets):
    return {one for own in sets for one in own if sum(one in other for other in sets) > len(sets) / 2}


class MarkedStudy(Study):
    @rule(name=names, marks=st.lists(some_marks, min_size=1, max_size=4))
    def mark(self, name, marks):
        """Give the same labels again, with tags or spans."""
        model = self.model
        own = {key: question.entries.get(name) for key, question in model.questions.items()}
        keys = [key for key in own if (key, "work") in self.given[name] and own[key].state == "labelled"]
        for key, marked in zip(keys, marks, strict=False) if name in model.members and model.is_open else ():
            shown, label = self.given[name][key, "work"], own[key].label
            assert self.team[name].judge(self.campaign, shown, label, **as_sent(marked)).status_code == 201
            model.answer(name, key, "label", label)
            own[key].marks |= marked

    @rule(which=picks, label=picks, marks=some_marks)
    def adjudicate_with_marks(self, which, label, marks):
        if key := pick(self.model.questions, which):
            label, pair = pick(self.task.labels, label), {"id": self.stored(key).pk}
            assert self.admin.rule(self.campaign, pair, label, **as_sent(marks)).status_code == 201
            self.model.rule(key, label, marks)

    @invariant()
    def gold_has_its_sides_and_marks(self):
        for key, label, row in self.task.rows(invariants.table(self, "gold")):
            question = self.model.questions[key]
            given = [question.entries[name].marks for name, own in question.counted.items() if own == label]
            tags = most_of([marks["tags"] for marks in given if "tags" in marks])
            marked = [characters(marks.get("spans", ())) for marks in given]
            by_side = ([{one for one in own if one[0] == side} for own in marked] for side in "ab")
            evidence = {one for sets in by_side for one in most_of(list(filter(None, sets)))}
            if "spans" in question.ruled_marks:
                evidence = characters(question.ruled_marks["spans"])
            assert set(row["tags"]) == question.ruled_marks.get("tags", tags)
            assert characters((side, *span) for side in "ab" for span in row[f"spans_{side}"]) == evidence
            assert row["document_a"] < row["document_b"]
