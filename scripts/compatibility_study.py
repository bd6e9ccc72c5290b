"""A small study that uses every table, for `make_compatibility_files`. Its labels are model-labelled.

It goes through commands, the API and SQL alone, so it does not depend on how the code is laid out.
"""

import json
import uuid
from typing import Any

from tests.compatibility.answers import wait_for_jobs
from tests.sites import Client, Site, Visitor

Json = dict[str, Any]

PASSWORD = "plenty of rain"
CAMPAIGNS = {"pilot": "storm", "adaptive": "storm", "sources": "talk", "topics": "talk"}
ROLES = {"ann": "annotator", "bob": "annotator", "cat": "annotator", "jude": "adjudicator"}
TOPICS = ["problem", "method", 'results, "so far"', "展望"]

# Both corpora have a document named "paper.md", so a segment's id alone does not name a row.
STORM = {
    "herald.md": [
        "The storm flooded the harbour on Monday night.",
        "Rescue crews pulled four sailors from the harbour.",
        "The mayor promised money for a new sea wall.",
        "Schools stay closed until Friday because of the storm.",
    ],
    "paper.md": [
        "On Monday night the storm flooded the harbour.",
        "=Four sailors were rescued by crews, 東京 says.",
        "A new sea wall will cost nine million, the mayor said.",
        "Power was cut to two thousand homes on Monday.",
    ],
    "radio.md": [
        "The harbour is flooded after last night's storm.",
        "We hear that the crews got all four sailors out.",
        "Schools are closed, so keep the children at home.",
        "Stay with us.",
        "The weather is next.",
    ],
    "spam.md": ["Buy umbrellas."],
}
GOLD = "segment_a,segment_b\nherald.md:1,paper.md:1\nherald.md:3,paper.md:3\nherald.md:4,radio.md:3"
SCORES = "segment_a,segment_b,score\nherald.md:1,paper.md:1,0.9\nherald.md:4,paper.md:3,0.2"
PREDICTIONS = "segment_a,segment_b,prediction,model\nherald.md:1,paper.md:1,similar,tiny\n"
REPLAY_FILES = [
    ("segments", "segments.csv", "segment_id,document,text\na,x,Rain fell\nb,y,Rain fell hard\nc,y,Sun"),
    ("gold", "gold.csv", "segment_a,segment_b\na,b"),
]
JOB_COLUMNS = (
    "corpus_id, kind, title, subject, is_quick, state, progress, attempt, last_attempt, announced, "
    "checkpoint, error, created"
)


class Study:
    def __init__(self, site: Site) -> None:
        self.site, self.root = site, site.root
        self.clients = {"root": site.root}
        self.sent: list[Json] = []  # stored, though the browser may not have heard so
        self.unsent: list[Json] = []

    def build(self) -> None:
        """Make the data, and stop the server."""
        server = self.site.serve()
        self.import_texts()
        self.add_people()
        self.label_pairs()
        self.label_adaptively()
        self.label_sources_and_topics()
        self.start_evaluations()
        for campaign, corpus in CAMPAIGNS.items():
            about = {"licence": "CC0 1.0", "notes": "Model-labelled.", "names": campaign == "topics"}
            self.root.post(f"corpora/{corpus}/releases", campaign=campaign, **about)
        self.insert_job("recall.refresh", "adaptive", subject="recall")
        self.root.get("campaigns/adaptive/agreement")
        wait_for_jobs(self.site)
        self.start_waiting_jobs()
        server.kill()
        self.site.sql("DROP TRIGGER hold_jobs")
        self.site.sql("UPDATE annotation_job SET state = 'queued' WHERE state = 'cancelled'")
        # What the server answers must not depend on the date or on this machine.
        self.site.sql(
            "UPDATE annotation_assignment SET lease_ends = '2200-01-01 00:00:00' WHERE state = 'held'"
        )
        self.site.sql("UPDATE annotation_worker SET name = 'example:' || id")

    def upload(self, corpus: str, files: dict[str, str], step: str = "store", **body: Any) -> None:
        path = f"imports/{self.root.post(f'corpora/{corpus}/imports', **body)['id']}"
        self.root.upload(f"{path}/files", [("files", name, text) for name, text in files.items()])
        self.root.post(f"{path}/{step}")
        wait_for_jobs(self.site)

    def import_texts(self) -> None:
        for corpus in ("storm", "talk", "inbox"):
            self.root.post("corpora", name=corpus)
        texts = {name: "\n\n".join(paragraphs) for name, paragraphs in STORM.items()}
        self.upload("storm", texts, options={"segment": "paragraph", "modality": "written"})
        [(spam,)] = self.site.sql("SELECT id FROM annotation_document WHERE name = 'spam.md'")
        self.root.post(f"documents/{spam}/remove")
        self.root.post("corpora/storm/segments/merge", segments=["radio.md:4", "radio.md:5"])
        for name in ("paper", "slides"):
            text = (self.site.manage.parent / "fixtures" / "demo" / "talk" / f"{name}.md").read_text("utf-8")
            self.upload("talk", {f"{name}.md": text}, options={"modality": name, "group": "bees"})
        self.upload("inbox", {"previewed.txt": "This file was read, and is not imported yet."}, "preview")

    def add_people(self) -> None:
        for name, role in ROLES.items():
            token = self.site.run("user", name, "--corpus", "storm", "--role", role, "--token").strip()
            self.clients[name] = Client(self.site.port, token)
            self.site.run("user", name, "--corpus", "talk", "--role", role)
        self.site.sql("UPDATE annotation_user SET is_model = username != 'root'")
        self.root.post("corpora/storm/invitations", role="researcher", uses=3)
        script = f"u = User.objects.get(username='root'); u.set_password({PASSWORD!r}); u.save()"
        self.site.run("shell", "--no-imports", "-c", f"from annotation.models import User; {script}")
        assert Visitor(self.site.port).log_in("root", PASSWORD)
        assert not Visitor(self.site.port).log_in("ann", "a wrong guess")

    def claim(self, user: str, campaign: str, count: int) -> list[int]:
        pairs = self.clients[user].post(f"campaigns/{campaign}/claim", count=count)["pairs"]
        return [pair["id"] for pair in pairs]

    def request(self, user: str, campaign: str, route: str, **body: Any) -> Json:
        body["request_id"] = str(uuid.uuid4())
        return {"user": user, "path": f"campaigns/{campaign}/{route}", "body": body}

    def send(self, request: Json) -> None:
        self.clients[request["user"]].post(request["path"], **request["body"])
        self.sent.append(request)

    def ruling(self, campaign: str, pair: int, label: Any, listed: str = "disputed") -> Json:
        cases = self.clients["jude"].get(f"campaigns/{campaign}/adjudications?list={listed}")["results"]
        [case] = [case for case in cases if case["id"] == pair]
        seen = {"basis": case["basis"], "revision": case["revision"]}
        return self.request("jude", campaign, "adjudications", pair=pair, label=label, comment="So.", **seen)

    def label_in_every_way(self, campaign: str, labels: list[Any], known: list[tuple[str, str]]) -> None:
        """Take eleven questions through every state. `known` names a training pair and a check pair."""
        first, second, third = labels
        path = f"campaigns/{campaign}"

        def judgment(user: str, pair: int, label: Any = None, revision: int = 0, **more: Any) -> Json:
            body = {"pair": pair, "label": label, "revision": revision, "seconds": 4.5, **more}
            return self.request(user, campaign, "judgments", **body)

        for purpose, (a, b) in zip(("training", "check"), known, strict=True):
            answer = {"label": second, "explanation": "It says so."}
            self.root.post(f"{path}/known-pairs", purpose=purpose, segment_a=a, segment_b=b, **answer)
        self.root.call("PATCH", f"{path}/quality", {"pass_mark": 0.5})
        for user in ("ann", "bob", "cat"):
            self.send(judgment(user, self.claim(user, campaign, 1)[0], second))

        pairs = self.claim("ann", campaign, 11)
        assert self.claim("bob", campaign, 11) == pairs
        revised, ruled, lapsed, withdrawn, disputed, skipped, undone, held = pairs[3:]
        for pair, label in zip(pairs, labels, strict=False):
            self.send(judgment("ann", pair, label))
            self.send(judgment("bob", pair, label))
        self.root.get(f"{path}/agreement")  # stores a report that the following labels outdate
        self.root.post(f"{path}/guidelines", text="Read *both* sides.")
        for pair in (revised, ruled, lapsed, withdrawn, disputed, undone):
            self.send(judgment("ann", pair, first))
        for pair in pairs[3:]:
            self.send(judgment("bob", pair, second, comment="=Not sure, ça dépend" * (pair == ruled)))
        self.send(judgment("ann", revised, second, 1, view="history"))
        self.send(judgment("ann", skipped, action="skip", comment="The text is cut off."))
        self.send(judgment("ann", undone, None, 1, action="undo"))
        for pair, label in ((ruled, third), (lapsed, second), (withdrawn, first)):
            self.send(self.ruling(campaign, pair, label))
        self.send(self.ruling(campaign, withdrawn, None, "settled"))
        self.send(judgment("ann", lapsed, third, 1))

        self.root.call("PATCH", f"{path}/quality", {"check_rate": 1})
        for _ in range(4):
            self.send(judgment("cat", self.claim("cat", campaign, 1)[0], first))
        self.root.call("PATCH", f"{path}/annotators/cat", {"is_set_aside": True})
        self.unsent += [
            judgment("ann", held, second, comment="Written offline."),
            judgment("bob", pairs[0], third, 1),
            self.ruling(campaign, disputed, second),
            self.ruling(campaign, ruled, first, "settled"),
        ]

    def start_run(self, **options: Any) -> int:
        run = self.root.post("corpora/storm/runs", **{"threshold": 0, "count_first": False, **options})
        wait_for_jobs(self.site)
        return run["id"]

    def label_pairs(self) -> None:
        self.root.post("corpora/storm/campaigns", name="pilot", run=self.start_run(), guidelines="Read both.")
        known = [("herald.md:4", "radio.md:3"), ("herald.md:3", "paper.md:3")]
        self.label_in_every_way("pilot", ["exactly_similar", "similar", "not_similar"], known)
        link = {"left": ["herald.md:3"], "right": ["radio.md:2"], "label": "nearly_similar"}
        self.send(self.request("bob", "pilot", "links", **link))
        self.unsent.append(self.request("ann", "pilot", "links", **link))
        self.upload("storm", {"predictions.csv": PREDICTIONS}, campaign="pilot")

    def label_adaptively(self) -> None:
        def label(count: int) -> None:
            for index, pair in enumerate(self.claim("ann", "adaptive", count)):
                answer = "not_aligned" if index % 3 == 2 else "aligned"
                self.send(self.request("ann", "adaptive", "judgments", pair=pair, label=answer))
            wait_for_jobs(self.site)

        rules = {"order": "adaptive", "scheme": "binary", "overlap": 1}
        self.root.post("corpora/storm/campaigns", name="adaptive", **rules)
        wait_for_jobs(self.site)
        label(6)
        self.root.post("campaigns/adaptive/audits", size=4, seed=1)
        wait_for_jobs(self.site)
        label(6)

    def label_sources_and_topics(self) -> None:
        self.root.post("corpora/talk/sources-campaigns", name="sources")
        # As text, "paper.md:10" sorts before "paper.md:2", and these lists are in neither order.
        sources = [["paper.md:4"], ["paper.md:3", "paper.md:10", "paper.md:2"], []]
        self.label_in_every_way("sources", sources, [("slides.md:15",) * 2, ("slides.md:16",) * 2])
        self.root.post("corpora/talk/topics-campaigns", name="topics", topics=TOPICS[:3])
        self.root.post("campaigns/topics/topics", topics=TOPICS[3:])
        topics = [TOPICS[:1], [TOPICS[3], TOPICS[1]], TOPICS[2:3]]
        self.label_in_every_way("topics", topics, [("slides.md:15",) * 2, ("slides.md:16",) * 2])
        # Both were chosen as sources, and asked about in the campaign of topics.
        self.root.post("corpora/talk/segments/split", segment="paper.md:2", offsets=[12])
        self.root.post("corpora/talk/segments/exclude", segments=["paper.md:3"])

    def start_evaluations(self) -> None:
        """One of each kind, and a replay."""
        method = {"weight": "logtf", "metric": "cosine"}
        self.root.post("corpora/storm/alignments", campaign="pilot", method="vsm", threshold=0.2, **method)
        sweep = {"methods": "vsm", "weights": "tf", "metrics": "cosine", "seed": 1}
        files = [("gold", "gold.csv", GOLD), ("scores", "mine.csv", SCORES)]
        self.root.upload("corpora/storm/sweeps", files, **sweep)
        self.root.post("corpora/talk/slide-evaluations", campaign="sources", aligners=["slides-a"])
        self.root.post("corpora/talk/clusterings", campaign="topics", k=3, group="bees", seed=1, **method)
        self.root.upload("corpora/storm/replays", REPLAY_FILES, order="bands")

    def start_waiting_jobs(self) -> None:
        """Start a job of every kind. A trigger parks each as cancelled, so that the server cannot run it."""
        # Only a method that is slow to fit leaves the scoring of a new link to a job.
        run = self.start_run(method="lsa")
        self.root.post("corpora/storm/campaigns", name="later", run=run, order="adaptive")
        wait_for_jobs(self.site)
        self.site.sql(
            "CREATE TRIGGER hold_jobs AFTER INSERT ON annotation_job WHEN NEW.state = 'queued' "
            "BEGIN UPDATE annotation_job SET state = 'cancelled' WHERE id = NEW.id; END"
        )
        for count_first in (True, False):
            self.start_run(count_first=count_first)
            self.run_in_two_parts(self.start_run(count_first=count_first))
        self.send(
            self.request("bob", "later", "links", left=["herald.md:1"], right=["radio.md:1"], label="similar")
        )
        self.root.post("campaigns/later/rerank")
        self.root.post("campaigns/later/audits", size=3, seed=2)
        self.root.post("corpora/talk/releases", campaign="sources")
        self.start_evaluations()
        self.upload("inbox", {"waiting.txt": "This file waits for its job."})
        self.insert_job("agreement.compute", "topics")
        self.insert_job("recall.refresh", "pilot", subject="recall")
        self.insert_job("campaigns.settle_rest", "sources", after=0)

    def run_in_two_parts(self, run: int) -> None:
        """Split a run's job as for a large corpus, and run both parts. The job that gathers them is held."""
        self.site.sql(f"UPDATE annotation_run SET parts = 2 WHERE id = {run}")
        self.site.sql(
            f"INSERT INTO annotation_job ({JOB_COLUMNS}, arguments) SELECT {JOB_COLUMNS}, "
            f"json_set(arguments, '$.part', 1) FROM annotation_job WHERE subject = 'run:{run}'"
        )
        self.site.sql(f"UPDATE annotation_job SET state = 'queued' WHERE subject = 'run:{run}'")
        wait_for_jobs(self.site)

    def insert_job(self, kind: str, campaign: str, subject: str = "campaign", **arguments: Any) -> None:
        """Write the row of a job that only a campaign of many thousand pairs would start."""
        [(pk, corpus)] = self.site.sql(
            f"SELECT id, corpus_id FROM annotation_campaign WHERE name = '{campaign}'"
        )
        stored = json.dumps({"campaign_id": pk, **arguments})
        self.site.sql(
            f"INSERT INTO annotation_job ({JOB_COLUMNS}, arguments) VALUES ({corpus}, '{kind}', 'Counting', "
            f"'{subject}:{pk}', 0, 'queued', 0, 0, 3, datetime(), '{{}}', '', datetime(), '{stored}')"
        )
