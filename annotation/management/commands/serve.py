import os
import signal
import socket
import sys
import tempfile
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotation import poller
from annotation.errors import Refused
from annotation.management import base
from annotation.services.accounts import invitations


class Command(base.Command):
    help = "Serve the pages and the API. Without REDIS_URL, also run the jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="load the demo first, unless it is there")
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, demo: bool, host: str, port: int, **options: Any) -> None:
        # Imported here, so that listing the commands stays quick.
        from django.core.wsgi import get_wsgi_application

        from annotation import web_server

        listener = _listen(host, port)
        _keep_temporary_files_at_home()
        _allow_open_files(8 * web_server.MAX_CONNECTIONS)
        if demo:
            from annotation.demo import lecture, news, talk

            self.say("Loading the demo.")
            news.load()
            talk.load()
            lecture.load()
        everywhere = host in ("0.0.0.0", "::")
        if not settings.PUBLIC_URL:
            settings.ALLOWED_HOSTS.append("*" if everywhere else host)
        server = web_server.create(get_wsgi_application(), listener)
        if not settings.REDIS_URL:
            poller.keep_embedded_worker()
        name = "localhost" if everywhere else f"[{host}]" if ":" in host else host
        url = settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}"
        self.stdout.write(f"goldalign is serving at {url}")
        if path := invitations.setup_path():
            self.stdout.write(f"Create the first admin with this one-time link: {url}{path}")
        self.stdout.flush()
        signal.signal(signal.SIGTERM, lambda *arguments: sys.exit())
        server.run()


def _keep_temporary_files_at_home() -> None:
    """Keep large uploads and downloads in the home folder, since the system's may be small or shared."""
    folder = settings.HOME / "tmp"
    folder.mkdir(exist_ok=True)
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder)


def _allow_open_files(count: int) -> None:
    """A connection takes a socket and some temporary files, and macOS starts a process with room for 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:  # "no limit" is -1 on Linux
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < count else count, hard))


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise Refused(
            f"Cannot listen on {host} port {port}: {error}. Choose another --host or --port."
        ) from None
