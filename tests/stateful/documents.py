"""`machine.Study` for a campaign that aligns documents. It has one stretch, and no training or checks."""

import tempfile
from io import StringIO
from pathlib import Path

from django.core.management import call_command
from hypothesis import strategies as st
from hypothesis.stateful import rule

from tests.stateful.machine import Study, names, pick, picks


class DocumentStudy(Study):
    add_known = None

    @property
    def passages(self):
        return [frozenset([key]) for key in sorted(self.model.active) if key.startswith("radio")]

    @property
    def document(self):
        return {"id": self.campaign.stretches.get().pk}

    def is_vacant(self, name, key):
        if key not in self.model.questions:
            return True
        own = self.model.questions[key].entries.get(name)
        return self.model.is_wanted(key) and self.model.has_room(key) and (not own or own.state == "expired")

    @rule(name=names, count=st.integers(1, 6), labels=st.lists(picks, max_size=6))
    def work(self, name, count, labels):
        """Claim the document, answer the first passages, and with an even `count` try to finish."""
        model = self.model
        if name not in model.members:
            return
        model.claim(name)
        if not any(key <= model.active for key in model.leased_by(name)):
            model.end_leases(model.leased_by(name).values())
        may_take = model.is_open and name not in model.set_aside and not model.leased_by(name)
        vacant = [key for key in self.passages if may_take and self.is_vacant(name, key)]
        claimed = self.team[name].claim_documents(self.campaign)
        for key in self.passages if vacant else ():
            self.meet(key)
        for key in vacant:
            model.hold(name, key)
            self.given[name][key, "work"] = None
        assert [one["finished"] for one in claimed] == [False] * bool(model.leased_by(name))
        held = list(model.held_by(name))
        assert set(held) == {key for one in claimed for key, _ in self.task.unanswered(one)} - {
            key for key in self.passages if self.is_vacant(name, key)
        }
        for key, label in zip(held, labels, strict=False):
            self.send(name, key, "work", "label", pick(self.task.labels, label))
        if count % 2 == 0:
            self.finish(name)

    def send(self, name, key, purpose, action, label=None):
        model, block = self.model, {"left": list(key), "right": list(label or ()), "action": action}
        response = self.team[name].post_blocks(self.campaign, self.document, block)
        is_answered = model.questions[key].entries[name].state in ("labelled", "skipped")
        if not key | set(label or ()) <= model.active:
            assert response.json()["code"] == "segment_not_in_use"
        elif (is_answered and not model.is_open) or (action == "undo" and not is_answered):
            assert response.status_code == 409, response.content
        else:
            assert response.status_code == 201, response.content
            model.answer(name, key, action, label, keeps_lease=bool(model.leased_by(name)))

    @rule(name=names)
    def finish(self, name):
        if name not in self.model.members or not self.given[name]:
            return
        response = self.team[name].post_blocks(self.campaign, self.document, finished=True)
        if self.model.held_by(name) or any(self.is_vacant(name, key) for key, _ in self.given[name]):
            assert response.json()["code"] == "unfinished"
        else:
            assert response.status_code == 201, response.content
            self.model.end_leases(self.model.leased_by(name).values())

    @rule(which=picks, label=st.one_of(picks, picks, st.none()), disputes_first=st.booleans())
    def adjudicate(self, which, label, disputes_first):
        disputed = sorted(self.model.having("disputed"), key=sorted) if disputes_first else []
        label = None if label is None else pick(self.task.labels, label)
        if (key := pick(disputed or self.model.questions, which)) and set(label or ()) <= self.model.active:
            block = {
                "left": list(key),
                "right": list(label or ()),
                "action": "undo" if label is None else "label",
            }
            response = self.admin.post_blocks(self.campaign, self.document, block, route="block-rulings")
            assert response.status_code == 201, response.content
            self.model.rule(key, label)

    @rule(name=st.one_of(st.none(), names), which=picks, label=picks)
    def import_block(self, name, which, label):
        """As that person's work, or as gold, where it replaces nothing."""
        key, label = pick(self.passages, which), pick(self.task.labels, label)
        if key is None or not set(label) <= self.model.active:
            return
        if question := self.model.questions.get(key):
            is_touched = name in question.entries if name else question.entries or question.was_ruled
            if is_touched:
                return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "blocks.csv")
            path.write_text(f"left,right\n{min(key)},{'|'.join(label)}\n")
            use = ["--annotator", name] if name else ["--as", "gold"]
            call_command(
                "import", "storm", path, "--blocks", "study", *use, stdout=StringIO(), stderr=StringIO()
            )
        for passage in self.passages:
            self.meet(passage)
        if name:
            self.model.answer(name, key, "label", label, is_imported=True)
        else:
            self.model.rule(key, label)
