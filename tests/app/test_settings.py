import os
import subprocess
import sys


def test_the_deployment_check_is_clean_behind_tls(tmp_path):
    variables = {**os.environ, "GOLDALIGN_HOME": str(tmp_path), "GOLDALIGN_URL": "https://gold.example.org"}
    del variables["DJANGO_ALLOW_ASYNC_UNSAFE"]  # the tests set it for Playwright
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
