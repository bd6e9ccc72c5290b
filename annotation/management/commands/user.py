from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import transaction

from annotation.errors import Refused
from annotation.management import base
from annotation.models import Role
from annotation.services.accounts import invitations, people
from annotation.services.corpora import corpora


class Command(base.Command):
    help = "Create a person, give them a role, or get them a token or a password link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--corpus")
        parser.add_argument("--role", choices=Role.values, help="added to any that they have")
        parser.add_argument("--token", action="store_true", help="print a new API token, alone")
        parser.add_argument("--revoke-tokens", action="store_true", help="revoke all of their earlier tokens")
        parser.add_argument(
            "--reset-password", action="store_true", help="print a link that sets a new password"
        )
        parser.add_argument("--server-admin", action="store_true", help="may create corpora, and manages all")
        parser.add_argument("--model", action="store_true", help="it is a model: its labels leave the gold")

    def handle(self, *, name: str, corpus: str | None, role: str | None, token: bool, **options: Any) -> None:
        if bool(corpus) != bool(role):
            raise Refused("Give --corpus and --role together.")
        with transaction.atomic():
            user = people.find_or_create(name)
            if corpus and role:
                people.grant(user=user, corpus=corpora.named(corpus), role=role, actor=None)
            if options["server_admin"]:
                people.change_account(user=user, actor=None, is_server_admin=True, is_active=True)
            if options["model"]:
                people.change_account(user=user, actor=None, is_model=True)
            if options["revoke_tokens"]:
                people.revoke_tokens(user=user, token_id=None, actor=None)
            results = [people.issue_token(user=user, name="command line", actor=None)[1]] if token else []
            if options["reset_password"] or not (token or user.is_model or user.has_usable_password()):
                path = invitations.password_path(user=user, actor=None)
                link = f"{user.username} sets a password at {settings.PUBLIC_URL or 'http://127.0.0.1:8000'}{path}"
                (self.say if token else results.append)(link)
        if not user.is_active:
            self.say(f"{user.username} is deactivated. A server admin can reactivate them.")
        self.stdout.write("\n".join(results) or f"{user.username} is up to date.")
