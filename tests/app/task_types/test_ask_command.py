import io
import json

from django.core.management import call_command


def test_the_command_opens_either_kind(corpus):
    for name, option, count in (("s", "--sources-of=speech", 3), ("t", "--topics=a, b", 11)):
        call_command(
            "ask", "storm", name, option, "--json", stdout=(out := io.StringIO()), stderr=io.StringIO()
        )
        assert json.loads(out.getvalue())["segments"] == count
