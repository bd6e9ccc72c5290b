"""The tests' settings on PostgreSQL: `pytest --ds tests.settings_postgresql`.

`conftest.py` then starts a temporary server, fills in its port, and selects the tests that use the database.
"""

import os
from unittest.mock import patch

from annotation import environment
from tests.settings import *  # noqa: F403
from tests.settings import HOME

# The address is set only for this call, or the commands that the tests start would inherit it.
with patch.dict(os.environ, DATABASE_URL="postgresql://gold@127.0.0.1/gold"):
    DATABASES = {"default": environment.database(HOME) | {"PORT": "0", "CONN_MAX_AGE": 0}}
