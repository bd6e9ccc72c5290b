"""What the state machine must know of each task type: how to open it, answer it and read its tables."""

from annotation.services.campaigns import campaigns
from tests.cast import (
    STORM,
    E,
    S,
    X,
    make_documents_campaign,
    make_run,
    make_sources_campaign,
    make_topics_campaign,
    sides,
)

DOCUMENTS = {document: texts[: 3 if document[1] == "speech" else 2] for document, texts in STORM.items()}
SEGMENTS = [f"{title}:{i + 1}" for (title, _), texts in DOCUMENTS.items() for i in range(len(texts))]


class Pairs:
    """The model's labels are hashable, and `answer` gives one as the API takes it."""

    labels = (S, S, X, E)
    gold_table = "gold"
    kappa = "kappa", lambda label: label  # its name in the report, and what it compares
    has_pairs = True  # and so links, imports and audits
    keys = tuple(frozenset((a, b)) for a in SEGMENTS for b in SEGMENTS if a < b and a[0] != b[0])

    def open(self, corpus):
        return campaigns.create(corpus=corpus, name="study", run=make_run(corpus, threshold=0))

    def asked(self, active):
        """The keys that an extended campaign asks about."""
        return {frozenset((a, b)) for a in active for b in active if a.split(":")[0] != b.split(":")[0]}

    def answer(self, label):
        return label

    def label(self, answer):
        return answer

    def is_aligned(self, label):
        return label != X

    def named(self, label):
        """The segments that a label names."""
        return set()

    def claim(self, person, campaign, count):
        """What they hold: each question's key, with the API's account of it."""
        return [(sides(pair), pair) for pair in person.claim(campaign, count)]

    def send(self, person, campaign, pair, action, label):
        return person.judge(campaign, pair, self.answer(label), action=action)

    def rows(self, table):
        """Each exported row's key and label, with the row."""
        return [(frozenset((r["segment_a"], r["segment_b"])), self.label(r["label"]), r) for r in table]


class Topics(Pairs):
    labels = (("storm",), ("storm",), ("money",), ("money", "storm"))
    has_pairs = False
    keys = tuple(frozenset([key]) for key in SEGMENTS)

    def open(self, corpus):
        return make_topics_campaign(corpus, "study")

    def asked(self, active):
        return {frozenset([key]) for key in active}

    def answer(self, label):
        return None if label is None else list(label)

    def label(self, answer):
        return None if answer is None else tuple(answer)

    def is_aligned(self, label):
        return bool(label)


class Sources(Topics):
    labels = (("post:1",), ("post:1",), (), ("herald:2", "post:1"))
    keys = tuple(frozenset([key]) for key in SEGMENTS if key.startswith("radio"))

    def open(self, corpus):
        return make_sources_campaign(corpus, "study")

    def asked(self, active):
        return {frozenset([key]) for key in active if key.startswith("radio")}

    def named(self, label):
        return set(label)


class Documents(Sources):
    gold_table = "blocks"
    kappa = "counterpart_kappa", bool

    def open(self, corpus):
        return make_documents_campaign(corpus, "study")

    def label(self, answer):
        return None if answer is None else tuple(answer["right"])

    def unanswered(self, document):
        answered = {key for block in document["blocks"] for key in block["left"]}
        asked = (one for one in document["left"] if one["segment_id"] not in answered and not one["skipped"])
        return [(frozenset([one["segment_id"]]), one) for one in asked]

    def claim(self, person, campaign, count):
        person.post("campaigns/study/give-back")  # or they would get only what they hold
        return [one for document in person.claim_documents(campaign) for one in self.unanswered(document)]

    def rows(self, table):
        if table and "left" in table[0]:
            return [(frozenset([key]), tuple(row["right"]), row) for row in table for key in row["left"]]
        answers = {}
        for row in table:
            answers.setdefault((row["segment_a"], row["annotator"]), []).append(row)
        return [
            (frozenset([key]), tuple(row["segment_b"] for row in rows if row["segment_b"]), rows[0])
            for (key, _), rows in answers.items()
        ]
