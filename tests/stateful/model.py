"""A naive account of one campaign. It keeps what people did, and works out every figure anew when asked.

It shares no code with the product. A question's key is the set of its segments' ids.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations


@dataclass
class Entry:
    """One person's dealings with one question."""

    state: str = "held"  # or labelled, skipped, expired
    label: object = None
    blind_label: object = None
    marks: dict = field(default_factory=dict)
    has_seat: bool = False
    has_labelled: bool = False
    is_lapsed: bool = False
    is_unfinished: bool = False  # a label in a document that its author still holds

    @property
    def has_lease(self):
        return self.state == "held" or self.is_unfinished


@dataclass
class Question:
    lot: float
    began_as_known: bool = False
    entries: dict = field(default_factory=dict)  # by name, in the order of arrival
    ruling: object = None
    ruled_marks: dict = field(default_factory=dict)
    overruled: dict = field(default_factory=dict)
    was_ruled: bool = False
    needs_ruling: bool = False  # after a merge's conflict
    was_gold: bool = False
    known: object = None
    unblinded: set = field(default_factory=set)
    saw_gold: set = field(default_factory=set)

    @property
    def counted(self):
        return {name: e.label for name, e in self.entries.items() if e.state == "labelled" and e.has_seat}


@dataclass
class Model:
    members: set
    active: set  # the segments in use
    overlap: int = 2
    overlap_share: float = 1.0
    policy: str = "unanimous"
    is_open: bool = True
    set_aside: set = field(default_factory=set)
    questions: dict = field(default_factory=dict)
    check_labels: dict = field(default_factory=dict)  # by name and key

    # What follows

    def needed(self, key):
        return self.overlap if self.questions[key].lot < self.overlap_share else 1

    def has_room(self, key):
        seated = sum(entry.has_seat for entry in self.questions[key].entries.values())
        return key <= self.active and seated < self.needed(key)

    def is_wanted(self, key):
        question = self.questions[key]
        return key <= self.active and question.ruling is None and question.known is None

    def outcome(self, key):
        """Its status, gold label and what decided that."""
        found = self.decided(key)
        return ("disputed", None, None) if found[0] == "gold" and self.questions[key].needs_ruling else found

    def decided(self, key):
        question = self.questions[key]
        counted, disputed = question.counted, ("disputed", None, None)
        if question.ruling is not None:
            stands = all(
                label in (question.ruling, question.overruled.get(n)) for n, label in counted.items()
            )
            return ("gold", question.ruling, "adjudication") if stands else disputed
        votes = Counter(counted.values()).most_common()
        if len(counted) < self.needed(key) or any(question.entries[name].is_unfinished for name in counted):
            voted = ("open", None, None)
        elif self.policy == "adjudicated":
            voted = disputed
        elif len(votes) == 1:
            voted = ("gold", votes[0][0], "agreement" if len(counted) > 1 else "single")
        elif self.policy == "majority" and votes[0][1] > len(counted) / 2:
            voted = ("gold", votes[0][0], "majority")
        else:
            voted = disputed
        if question.known is None or (voted[0] == "gold" and not question.began_as_known):
            return voted
        return ("gold", question.known, "known") if set(counted.values()) <= {question.known} else disputed

    def having(self, status):
        return {key for key in self.questions if self.outcome(key)[0] == status}

    def gold(self):
        return {key: self.outcome(key)[1:] for key in self.having("gold")}

    def judgments(self):
        return {
            (key, name): (
                e.label,
                "counted" if e.has_seat else "set_aside" if name in self.set_aside else "extra",
            )
            for key, question in self.questions.items()
            for name, e in question.entries.items()
            if e.state == "labelled"
        }

    def blind_pairs(self):
        """For each two people, the labels that both gave blind and that count."""
        shared = {}
        for question in self.questions.values():
            blind = {name: question.entries[name].blind_label for name in question.counted}
            for a, b in combinations(sorted(name for name in blind if blind[name] is not None), 2):
                shared.setdefault((a, b), []).append((blind[a], blind[b]))
        return shared

    # What happens

    def settle(self):
        """Seats go to whoever came first and may have one."""
        for key, question in self.questions.items():
            for name, entry in question.entries.items():
                entry.has_seat &= name not in self.set_aside
            held = [entry for entry in question.entries.values() if entry.state == "held"]
            room = max(self.needed(key) - len(question.counted), 0)
            for entry in [e for e in held if e.has_seat][room:] if self.is_wanted(key) else held:
                entry.state, entry.has_seat = "expired", False
            for name, entry in question.entries.items():
                if entry.state == "labelled" and name not in self.set_aside:
                    entry.has_seat |= self.has_room(key)
            question.was_gold |= self.outcome(key)[0] == "gold"

    def held_by(self, name):
        own = {key: question.entries.get(name) for key, question in self.questions.items()}
        return {key: entry for key, entry in own.items() if entry and entry.state == "held"}

    def leased_by(self, name):
        own = {key: question.entries.get(name) for key, question in self.questions.items()}
        return {key: entry for key, entry in own.items() if entry and entry.has_lease}

    def end_leases(self, entries):
        for entry in entries:
            entry.is_lapsed = entry.is_unfinished = False
            if entry.state == "held":
                entry.state, entry.has_seat = "expired", False
        self.settle()

    def claim(self, name):
        """A claim renews one's own leases, and ends those of others that have lapsed."""
        for entry in self.leased_by(name).values():
            entry.is_lapsed = False
        everyone = [entry for question in self.questions.values() for entry in question.entries.values()]
        self.end_leases([entry for entry in everyone if entry.has_lease and entry.is_lapsed])

    def hold(self, name, key):
        entry = self.questions[key].entries.setdefault(name, Entry())
        entry.state, entry.is_lapsed = "held", False
        entry.has_seat |= self.has_room(key)

    def answer(self, name, key, action, label=None, is_imported=False, keeps_lease=False):
        question = self.questions[key]
        entry = question.entries.setdefault(name, Entry())
        has_answer = question.was_ruled or question.known is not None or question.began_as_known
        if name in question.saw_gold and has_answer and not is_imported:
            question.unblinded.add(name)
        entry.label, entry.is_lapsed = label, False
        entry.marks = entry.marks if action == "label" else {}
        entry.is_unfinished = keeps_lease and action == "label"
        if action == "skip":
            entry.state, entry.has_seat = "skipped", False
        else:
            entry.has_seat |= name not in self.set_aside and (is_imported or self.has_room(key))
            entry.state = "labelled" if action == "label" else "held" if entry.has_seat else "expired"
        entry.has_labelled |= action == "label"
        if action == "label" and (is_imported or name not in question.unblinded):
            entry.blind_label = label
        self.settle()

    def rule(self, key, label, marks=()):
        question = self.questions[key]
        question.ruled_marks = dict(marks)
        question.ruling, question.was_ruled = label, True
        question.needs_ruling &= label is None
        question.overruled = {name: entry.label for name, entry in question.entries.items()}
        self.settle()

    def show_labels(self, name):
        for question in self.questions.values():
            if any(entry.has_labelled for other, entry in question.entries.items() if other != name):
                question.unblinded.add(name)
            if question.was_gold:
                question.saw_gold.add(name)


def kappa(shared):
    """Cohen's, or None where chance alone would agree."""
    first, second = (Counter(side) for side in zip(*shared, strict=True))
    chance = sum(first[label] * second[label] for label in first) / len(shared) ** 2
    observed = sum(a == b for a, b in shared) / len(shared)
    return None if chance == 1 else (observed - chance) / (1 - chance)
