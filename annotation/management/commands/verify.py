from typing import Any

from annotation.errors import Refused
from annotation.management import base
from annotation.services.server import verification


class Command(base.Command):
    help = "Check the stored data's rules. It changes nothing, and people can go on labelling."
    reports = True

    def handle(self, **options: Any) -> None:
        found = verification.report()
        for warning in found["warnings"]:
            self.say(warning)
        checked = ", ".join(f"{name} {count:,}" for name, count in found["checked"].items())
        self.report(found, "\n".join(found["problems"]) or f"No problems. Checked: {checked}.")
        if not found["ok"]:
            raise Refused(
                "The stored data breaks its rules. Keep a copy of it, and restore the latest backup."
            )
