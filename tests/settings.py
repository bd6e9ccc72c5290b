"""The product's settings on SQLite, in a temporary home."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(100_000)  # as in the command
_home = tempfile.mkdtemp(prefix="goldalign-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in ("DATABASE_URL", "REDIS_URL", "GOLDALIGN_URL", "GOLDALIGN_SECRET_KEY", "GOLDALIGN_STORAGE"):
    os.environ.pop(_name, None)
for _name in [name for name in os.environ if name.startswith(("GOLDALIGN_OIDC", "GOLDALIGN_PROLIFIC"))]:
    del os.environ[_name]
os.environ["GOLDALIGN_HOME"] = _home
# Playwright keeps an event loop running in the tests' thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from annotation.settings import *  # noqa: E402, F403
from annotation.settings import DATABASES  # noqa: E402

# A file, as in real use: threads cannot race on a database in memory.
DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would index the static files anew
