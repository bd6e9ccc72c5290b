"""Real PostgreSQL, Redis and goldalign processes on loopback, for tests and benchmarks."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import redis


def until(condition, seconds=90, explain=lambda: ""):
    """The first true result of `condition`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain. {explain()}"
        time.sleep(0.05)
    return result


def free_port():
    """Below the range that clients draw from, so that it stays free while its server restarts."""
    while True:
        port = random.SystemRandom().randrange(20_000, 30_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Process:
    """A program in a process group of its own, which can be killed and started again."""

    def __init__(self, command, log, is_ready, **options):
        self.command, self.log, self.is_ready, self.options = list(map(str, command)), log, is_ready, options
        self.child = None

    def start(self):
        with self.log.open("wb") as log:
            self.child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.options,
            )
        until(lambda: self.child.poll() is not None or self.is_ready(self), explain=self.output)
        if self.child.poll() is not None:
            raise ChildProcessError(self.output())
        return self

    def output(self):
        return self.log.read_text(errors="replace")

    def kill(self, number=signal.SIGKILL):
        if self.child and self.child.poll() is None:
            os.killpg(self.child.pid, number)
            self.child.wait()


def says(words):
    return lambda process: words in process.output()


def postgres_programs():
    """The folder that holds `initdb` and `postgres`, if there is one."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    """`durable` waits for the disk, as in real use. A killed process loses nothing either way."""

    def __init__(self, *, durable=False):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="goldalign-postgres-")), free_port()
        programs, data = postgres_programs(), self.folder / "data"
        owner = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
            owner["user"] = "nobody"
        create = [programs / "initdb", data, "--username=gold", "--auth=trust", "--no-sync"]
        subprocess.run([*create, "--encoding=UTF8", "--locale=C"], check=True, capture_output=True, **owner)
        self.process = Process(
            [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", self.port, "-k", ""]
            + ([] if durable else ["-F"]),
            self.folder / "log",
            says("ready to accept connections"),
            **owner,
        )

    def start(self):
        def started():
            with suppress(ChildProcessError):  # a killed server's sessions take a moment to end
                return self.process.start()

        until(started, explain=self.process.output)
        return self

    def kill(self):
        self.process.kill()

    def url(self, name="postgres"):
        return f"postgresql://gold@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"gold_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.process.kill(signal.SIGQUIT)
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(Process):
    """It saves nothing, so a restart loses every message."""

    def __init__(self, folder, certificate=None, key=None):
        port = free_port()
        self.url = f"{'rediss' if certificate else 'redis'}://127.0.0.1:{port}/0"
        command = ["redis-server", "--bind", "127.0.0.1", "--save", "", "--dir", folder]
        if certificate:
            command += ["--port", 0, "--tls-port", port, "--tls-auth-clients", "no"]
            command += ["--tls-cert-file", certificate, "--tls-key-file", key]
        else:
            command += ["--port", port]
        super().__init__(command, folder / "redis.log", says("Ready to accept connections"))

    def queued(self):
        """How many messages no worker has taken."""
        with redis.Redis.from_url(self.url) as client:
            return sum(map(client.llen, client.keys("goldalign*")))

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()


def seaweedfs_program():
    """`scripts/test.py` installs it inside the virtual environment."""
    return shutil.which("weed") or shutil.which("weed", path=Path(sys.prefix, "seaweedfs", "bin"))


class SeaweedFS(Process):
    """An S3 server with one bucket, which checks signatures. `variables` point goldalign at it."""

    def __init__(self, folder):
        parts = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        ]
        ports = set()
        while len(ports) < len(parts):
            ports.add(free_port())
        ports = dict(zip(parts, ports, strict=True))
        self.variables = {
            "GOLDALIGN_STORAGE": "s3://gold/kept",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": uuid.uuid4().hex,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        keys = {"accessKey": "tests", "secretKey": self.variables["AWS_SECRET_ACCESS_KEY"]}
        identity = {"name": "tests", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        flags = ports | {
            "ip": "127.0.0.1",
            "dir": folder,
            "s3.config": folder / "s3.json",
            "s3.port.iceberg": 0,
        }
        flags |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 512, "volume.max": 40}
        flags |= {"filer.localSocket": "filer.sock", "s3.localSocket": "s3.sock"}
        command = [
            seaweedfs_program(),
            "server",
            "-s3",
            *(f"-{name}={value}" for name, value in flags.items()),
        ]
        super().__init__(command, folder / "seaweedfs.log", says("Start Seaweed S3 API Server"), cwd=folder)

    @property
    def bucket(self):
        import boto3

        names = {"endpoint_url": "AWS_ENDPOINT_URL", "aws_access_key_id": "AWS_ACCESS_KEY_ID"}
        names["aws_secret_access_key"] = "AWS_SECRET_ACCESS_KEY"
        return boto3.resource("s3", **{ours: self.variables[name] for ours, name in names.items()}).Bucket(
            "gold"
        )

    def __enter__(self):
        self.start()
        try:
            self.bucket.create()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *error):
        self.kill()
