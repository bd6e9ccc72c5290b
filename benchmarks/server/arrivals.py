"""Through a real server: 200 people follow a crowd's link within a minute, and each labels a quota."""

import random
import re
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import requests

from benchmarks.server.crowd import open_campaign
from benchmarks.server.stage import parser, stage
from tests.sites import LABELS


class Participant:
    """A browser that never sends a request twice, so that every failure shows."""

    def __init__(self, server: str, path: str) -> None:
        self.server, self.path, self.session = server, path, requests.Session()
        self.session.trust_env = False
        self.seconds: list[float] = []

    def send(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = {"X-CSRFToken": self.session.cookies.get("goldalign_csrf") or ""}
        start = time.perf_counter()
        response = self.session.request(method, self.server + path, headers=headers, timeout=120, **options)
        self.seconds.append(time.perf_counter() - start)
        response.raise_for_status()
        return response

    def take_part(self, delay: float, pause: float) -> str:
        """The code that they end with, or their error."""
        time.sleep(delay)
        api = "/api/v1/campaigns/crowd"
        try:
            self.send("GET", self.path, params={"PROLIFIC_PID": uuid.uuid4().hex[:24]})
            for step in ("agree", "start"):
                self.send("POST", self.path, data={"step": step})
            while pairs := self.send("POST", f"{api}/claim", json={"count": 8}).json()["pairs"]:
                for pair in pairs:
                    time.sleep(pause)
                    body = {"pair": pair["id"], "label": LABELS[pair["id"] % 4]}
                    self.send("POST", f"{api}/judgments", json=body | {"request_id": str(uuid.uuid4())})
            code = re.search('<code id="code">(.*?)<', self.send("GET", self.path).text)
            return code[1] if code else "no code"
        except requests.RequestException as error:
            return f"error: {error}"
        finally:
            self.session.close()


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--people", type=int, default=200)
    arguments.add_argument("--within", type=float, default=60, help="seconds in which they all arrive")
    arguments.add_argument("--quota", type=int, default=10)
    arguments.add_argument("--pause", type=float, default=3, help="seconds that a person takes for a label")
    options = arguments.parse_args()
    rng = random.Random(0)
    with stage(options.postgres) as scene:
        site = scene.site()
        site.serve()
        open_campaign(site, "crowd", 80)
        made = site.root.call("PATCH", "campaigns/crowd/crowd", {"quota": options.quota, "code": "DONE"})
        server, path = f"http://127.0.0.1:{site.port}", urlsplit(made["crowd"]["link"]).path
        people = [Participant(server, path) for _ in range(options.people)]
        with ThreadPoolExecutor(len(people)) as pool:
            ends = [pool.submit(p.take_part, rng.uniform(0, options.within), options.pause) for p in people]
        for end, count in Counter(end.result() for end in ends).items():
            print(f"{count} people ended with {end}")
        times = 1000 * np.concatenate([person.seconds for person in people])
        middle, high, longest = np.percentile(times, [50, 95, 100])
        print(f"{len(times):,} steps: median {middle:.0f} ms, 95% {high:.0f} ms, longest {longest:.0f} ms")
        for what, column in (("pairs", "pair_id"), ("people", "annotator_id")):
            labels = (
                f"SELECT count(*) AS n FROM annotation_assignment WHERE state = 'labelled' GROUP BY {column}"
            )
            for count, size in site.sql(f"SELECT n, count(*) FROM ({labels}) counts GROUP BY n"):
                print(f"{size:,} {what} have {count} labels")
        print(site.run("verify"), end="")


if __name__ == "__main__":
    main()
