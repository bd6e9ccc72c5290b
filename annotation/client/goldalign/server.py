"""The steps of a study. Keyword options are the fields of each step's route: see /api/docs on the server.

Only the steps that take or return frames import `frames`, and with it pandas, which is an extra.
"""

from __future__ import annotations

import hashlib
import time
import uuid
import warnings
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from tqdm import tqdm

from .connection import Connection, Error, Unreachable

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, Any]

_FIRST_POLL, _MAX_POLL = 0.05, 1  # seconds


class Server:
    """Made by `connect`. Each method returns once its work is done, or raises `Error`."""

    def __init__(self, connection: Connection, progress: bool) -> None:
        self._connection, self._shows_progress = connection, progress

    def __repr__(self) -> str:
        return f"<goldalign.Server at {self._connection.url}>"

    def import_segments(
        self, corpus: str, frame: pd.DataFrame, *, language: str | None = None, **options: Any
    ) -> Json:
        """Store the frame's rows, all or none, and return the report. Importing them again adds nothing.

        It needs a `text` column, and uses `segment_id`, `document`, `group`, `modality` and `language`.
        A server admin's import creates the corpus, in `language`, if it is new.
        """
        from . import frames

        data = frames.segments_file(frame)
        found = self._corpus(corpus, language)
        options |= {"language": language} if language and language != found["language"] else {}
        # Each of these steps can be repeated: at worst, an import with no file is left behind.
        begun = self._call(
            "POST", _path("corpora", corpus, "imports"), is_repeatable=True, json={"options": options}
        )
        path, name = f"imports/{begun['id']}", f"frame-{hashlib.sha256(data).hexdigest()[:8]}.jsonl"
        self._call("POST", f"{path}/files", is_repeatable=True, files={"files": (name, data)})
        self._post_once(f"{path}/store", {})
        self.wait(self.request("GET", path)["job"]["id"])
        report = self.request("GET", f"{path}/files")["results"][-1]
        if report["state"] == "refused":
            self.request("DELETE", path)
            raise Error(report["message"], "invalid", details=report)
        _warn(report["warnings"])
        return report

    def create_run(self, corpus: str, scores: pd.DataFrame | None = None, **options: Any) -> Json:
        """Score the corpus, or take your own `scores`: `segment_a`, `segment_b` and `score`, on any scale."""
        path = _path("corpora", corpus, "runs")
        if scores is None:
            run = self.request("POST", path, **options)
        else:
            from . import frames

            file = ("scores.jsonl.gz", frames.scores_file(scores))
            run = self._call("POST", f"{path}/scores", data=options, files={"scores": file})
        while run["state"] not in ("ready", "counted"):  # a large run is several jobs, one after another
            try:
                self.wait(run["job"])
            except Error as error:
                if error.code == "failed":
                    self.request("DELETE", f"runs/{run['id']}")
                raise
            run = self.request("GET", f"runs/{run['id']}")
        _warn(run["notes"])
        return run

    def create_campaign(self, corpus: str, name: str, **options: Any) -> Json:
        """Open a campaign on the latest run, or on `run`, with options such as `overlap` and `order`."""
        refusal = self._post_once(_path("corpora", corpus, "campaigns"), {"name": name, **options})
        try:
            campaign = self.request("GET", _path("campaigns", name))
        except Error as error:
            raise refusal or error from None
        if refusal and campaign["corpus"] != corpus:
            raise refusal
        return campaign

    def invite(self, corpus: str, role: str = "annotator", *, uses: int = 1, days: int = 7) -> str:
        """A link with which `uses` people can join."""
        body = {"role": role, "uses": uses, "days": days}
        # A link whose answer was lost is known to nobody.
        return self._call("POST", _path("corpora", corpus, "invitations"), is_repeatable=True, json=body)[
            "link"
        ]

    def extend(self, campaign: str, **options: Any) -> Json:
        """Take in what was imported or edited since. `run=N` moves the campaign to another run."""
        return self.wait(self.request("POST", _path("campaigns", campaign, "extend"), **options)["id"])

    def merge(self, source: str, target: str) -> Json:
        """Close one campaign, and copy its work into another. Conflicts go to adjudication."""
        path = _path("campaigns", source, "merge")
        return self.wait(self._call("POST", path, is_repeatable=True, json={"target": target})["id"])

    def claim(self, campaign: str, count: int = 5) -> pd.DataFrame:
        """The pairs that you hold as an annotator, topped up to `count`. Empty if there is none for you."""
        from . import frames

        path = _path("campaigns", campaign, "claim")
        claimed = self._call("POST", path, is_repeatable=True, json={"count": count})
        return frames.pairs_frame(claimed["pairs"])

    def judge(self, campaign: str, pair: int, label: Any, **options: Any) -> Json:
        """Label a pair that you hold. It is stored exactly once, however often it has to be sent."""
        body = {"pair": int(pair), "label": label, "request_id": str(uuid.uuid4()), **options}
        return self._call("POST", _path("campaigns", campaign, "judgments"), is_repeatable=True, json=body)

    def progress(self, campaign: str) -> pd.Series[Any]:
        """Figures by name, such as `judgments`, `gold`, `disputed` and `hours_left`."""
        from . import frames

        return frames.progress_series(campaign, self.request("GET", _path("campaigns", campaign, "progress")))

    def agreement(self, campaign: str) -> pd.DataFrame:
        """A row per statistic, for the team and for each two annotators, with its 95% interval."""
        from . import frames

        path = _path("campaigns", campaign, "agreement")
        report = self._call("POST", path, is_repeatable=True)
        if report["job"]:
            self.wait(report["job"])
            report = self.request("GET", path)
        return frames.agreement_frame(report)

    def table(self, corpus: str, table: str, *, campaign: str | None = None, **options: Any) -> pd.DataFrame:
        """A table such as `segments`, `candidates`, `judgments` or `gold`. `release=N` gives a frozen one."""
        from . import frames

        query = {**options, "table": table, "campaign": campaign, "format": "jsonl"}
        return frames.table_frame(table, self._export(corpus, query))

    def release(self, corpus: str, *, campaign: str | None = None, **options: Any) -> Json:
        """Freeze the gold, with options such as `notes` and `licence`. The result has its `number`."""
        path = _path("corpora", corpus, "releases")
        job = self.request("POST", path, **options, **({"campaign": campaign} if campaign else {}))
        return self.request("GET", f"{path}/{self.wait(job['id'])['number']}")

    def download(self, corpus: str, path: str | PathLike[str], **options: Any) -> Path:
        """Save any export, as in `format="huggingface", release=1`. A folder comes as a ZIP."""
        Path(path).write_bytes(self._export(corpus, options))
        return Path(path)

    def request(self, method: str, path: str, /, **fields: Any) -> Any:
        """Call any route under /api/v1/. `fields` are the query of a GET, and otherwise the JSON body."""
        if method.upper() == "GET":
            return self._call(method, path.lstrip("/"), is_repeatable=True, params=fields)
        return self._call(method, path.lstrip("/"), is_repeatable="request_id" in fields, json=fields)

    def wait(self, job: int) -> Any:
        """Follow a job to its end, and return its result. An interruption leaves the job running."""
        status, pause = self.request("GET", f"jobs/{job}"), _FIRST_POLL
        layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        with tqdm(
            desc=status["title"], total=100, bar_format=layout, disable=not self._shows_progress
        ) as bar:
            while status["state"] in ("queued", "running"):
                bar.n = int(100 * status["progress"])
                bar.set_postfix_str(status["warning"])  # such as that no worker is running
                time.sleep(pause)
                status, pause = self.request("GET", f"jobs/{job}"), min(1.5 * pause, _MAX_POLL)
            if status["state"] != "done":
                raise Error(status["error"] or f"{status['title']} was cancelled.", status["state"])
            bar.n = 100
            bar.set_postfix_str("")
        return status["result"]

    def _corpus(self, name: str, language: str | None) -> Json:
        try:
            return self.request("GET", _path("corpora", name))
        except Error as error:
            if error.status != 404:
                raise
        self._post_once("corpora", {"name": name, **({"language": language} if language else {})})
        return self.request("GET", _path("corpora", name))

    def _post_once(self, path: str, body: Json) -> Error | None:
        """Post what the server will not do twice. Returns the conflict that a repeat met, if any."""
        try:
            self._call("POST", path, is_repeatable=True, json=body)
        except Error as error:
            if error.status == 409 and error.was_repeated:
                return error
            raise
        return None

    def _export(self, corpus: str, query: Json) -> bytes:
        path = _path("corpora", corpus, "export")
        return self._connection.send("GET", path, is_repeatable=True, params=query).content

    def _call(self, method: str, path: str, *, is_repeatable: bool = False, **parts: Any) -> Any:
        response = self._connection.send(method, path, is_repeatable=is_repeatable, **parts)
        try:
            return response.json() if response.content else None
        except ValueError:
            raise Unreachable(f"{response.url} did not answer in JSON.", "unreachable") from None


def _path(*names: str) -> str:
    return "/".join(quote(name, safe="") for name in names)


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)
