"""An installation of goldalign, driven from outside by its commands and its HTTP API."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
from contextlib import closing
from functools import cached_property
from http.client import HTTPConnection, HTTPException
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psycopg

from benchmarks.svsm import generate
from tests.servers import Process, free_port, says, until

MANAGE = Path(__file__).parent.parent / "manage.py"
LABELS = ("not_similar", "nearly_similar", "similar", "exactly_similar")
_TEAM = """
from django.core.management import call_command
for number in range({size}):
    call_command("user", f"{role}{{number}}", corpus="{corpus}", role="{role}", token=True)
"""


def table(size, documents=4, prefix="s", terms=8):
    """A CSV file of generated segments."""
    texts = enumerate(generate(size, terms))
    lines = (f"{prefix}{number},{prefix}-doc{number % documents},{text}" for number, text in texts)
    return "\n".join(["segment_id,document,text", *lines, ""])


class Site:
    """`variables` are its environment, such as DATABASE_URL. Each process that it starts ends with it."""

    def __init__(self, folder, **variables):
        self.folder, self.port, self.processes, self.manage = folder, free_port(), [], MANAGE
        ours = ("GOLDALIGN_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment |= {"GOLDALIGN_HOME": str(folder / "home"), **variables}
        self.database_url = variables.get("DATABASE_URL")
        self.database_file = folder / "home" / "goldalign.sqlite3"

    def command(self, *arguments):
        return [sys.executable, str(self.manage), *map(str, arguments)]

    def attempt(self, *arguments, **options):
        options = {"cwd": self.folder, "capture_output": True, "text": True, "timeout": 600, **options}
        return subprocess.run(self.command(*arguments), env=self.environment, **options)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def refusal(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode != 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stderr

    def start(self, *arguments, is_ready, **variables):
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        options = {"env": self.environment | variables, "cwd": self.folder}
        self.processes.append(Process(self.command(*arguments), log, is_ready, **options))
        return self.processes[-1].start()

    def serve(self):
        return self.start("serve", "--port", self.port, is_ready=says("is serving"))

    def work(self, **variables):
        """A worker has a home of its own: it shares only the database and Redis."""
        if self.database_url:
            variables["GOLDALIGN_HOME"] = str(self.folder / f"worker-home-{len(self.processes)}")
        return self.start("worker", "--concurrency", 1, is_ready=says("is ready"), **variables)

    def connect(self, seconds=60):
        if self.database_url:
            return closing(psycopg.connect(self.database_url, autocommit=True))
        return closing(sqlite3.connect(self.database_file, timeout=seconds, isolation_level=None))

    def sql(self, statement):
        with self.connect() as database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else []

    @cached_property
    def root(self):
        return Client(self.port, self.run("user", "root", "--server-admin", "--token").strip())

    def team(self, corpus, size, role="annotator"):
        """A client for each of these new people. One process makes them all, which saves seconds."""
        tokens = self.run("shell", "--no-imports", "-c", _TEAM.format(corpus=corpus, size=size, role=role))
        return [Client(self.port, token) for token in tokens.split()]

    def upload(self, corpus, files):
        """Create the corpus, and start importing these texts by name. Returns the job's id."""
        self.root.post("corpora", name=corpus)
        batch = self.root.post(f"corpora/{corpus}/imports")["id"]
        self.root.upload(f"imports/{batch}/files", [("files", name, text) for name, text in files.items()])
        return self.root.post(f"imports/{batch}/store")["job"]["id"]

    def finish(self, job):
        """Wait until the job is over, and return its status."""

        def status():
            code, found = self.root.send("GET", f"jobs/{job}")
            return code == 200 and found["state"] not in ("queued", "running") and found

        return until(status, explain=self.logs)

    def ready(self, run):
        until(lambda: self.root.get(f"runs/{run}")["state"] == "ready", 600, explain=self.logs)
        return self.root.get(f"runs/{run}")

    def logs(self):
        return "\n".join(process.output()[-3000:] for process in self.processes)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.processes:
            process.kill()


class Client:
    """Paths that do not start with a slash are under /api/v1/."""

    def __init__(self, port, token):
        self.port, self.token = port, token

    def open(self, method, path, body=None, content_type="application/json"):
        headers = {"Authorization": f"Token {self.token}", "Content-Type": content_type}
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            path = path if path.startswith("/") else f"/api/v1/{path}"
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
            response = connection.getresponse()
            if connection.sock:
                connection.sock.close()  # the response keeps it open until it is closed itself
        except BaseException:
            connection.close()
            raise
        return response

    def send(self, *request):
        with self.open(*request) as response:
            data = response.read()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(data) if is_json else data

    def call(self, *request):
        status, answer = self.send(*request)
        assert status < 300, (request[:2], status, answer)
        return answer

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, /, **body):
        return self.call("POST", path, body)

    def upload(self, path, files, /, **fields):
        """POST a form. Each of `files` is a field's name, a file name and a text."""
        parts = [(f'name="{field}"; filename="{name}"', text) for field, name, text in files]
        parts += [(f'name="{field}"', value) for field, value in fields.items()]
        boundary = uuid.uuid4().hex
        body = "".join(
            f"--{boundary}\r\nContent-Disposition: form-data; {header}\r\n\r\n{value}\r\n"
            for header, value in parts
        )
        body += f"--{boundary}--\r\n"
        return self.call("POST", path, body.encode(), f"multipart/form-data; boundary={boundary}")


class Visitor:
    """Fetches pages as a browser does: with cookies, and following redirects."""

    def __init__(self, port):
        self.address, self.cookies = f"http://127.0.0.1:{port}", CookieJar()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))

    def fetch(self, path, form=None):
        """The status, and the path that the redirects ended at."""
        try:
            response = self.opener.open(self.address + path, form and urlencode(form).encode(), timeout=120)
        except HTTPError as error:
            response = error
        with response:
            response.read()
        return response.status, urlsplit(response.url).path

    def log_in(self, username, password):
        """Whether the password was accepted."""
        self.fetch("/login")
        token = next(cookie.value for cookie in self.cookies if cookie.name == "goldalign_csrf")
        form = {"username": username, "password": password, "csrfmiddlewaretoken": token}
        return self.fetch("/login", form)[1] != "/login"


class Annotator(threading.Thread):
    """Labels until nothing is left or `stop` is set. Like the browser, it resends until acknowledged."""

    def __init__(self, client, campaign, *, count=3, pause=0.0):
        super().__init__(daemon=True)
        self.client, self.campaign, self.count, self.pause = client, campaign, count, pause
        self.stop = threading.Event()
        self.acknowledged, self.seconds, self.resent, self.error = {}, [], 0, None

    def run(self):
        try:
            while not self.stop.is_set() and (pairs := self._post("claim", count=self.count)["pairs"]):
                for pair in pairs:
                    request_id, label = uuid.uuid4(), LABELS[pair["id"] % 4]
                    self._post("judgments", pair=pair["id"], label=label, request_id=str(request_id))
                    self.acknowledged[request_id] = (pair["id"], label)
                    self.stop.wait(self.pause)
        except Exception as error:
            self.error = error

    def _post(self, route, **body):
        start = time.perf_counter()
        while time.perf_counter() < start + 120:
            try:
                status, answer = self.client.send("POST", f"campaigns/{self.campaign}/{route}", body)
            except (OSError, HTTPException):
                status, answer = 503, None
            if status != 503:
                assert status < 300, (route, status, answer)
                self.seconds.append(time.perf_counter() - start)
                return answer
            self.resent += 1
            time.sleep(0.1)
        raise TimeoutError(route)

    def finish(self):
        self.stop.set()
        self.join()
        if self.error:
            raise self.error
