"""Links that create the first admin, give a role or set a password. No mail server is needed."""

import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.errors import Forbidden, NotFound
from annotation.models import Corpus, Invitation, User
from annotation.services import actions
from annotation.services.accounts import people

Kind = Invitation.Kind
GONE = "This link has expired or has been used. Ask an admin for a new one."


def _create(kind: str, days: float, **fields: Any) -> str:
    secret = secrets.token_urlsafe(24)
    expires = timezone.now() + timedelta(days=days)
    Invitation.objects.create(kind=kind, digest=people.digest(secret), expires=expires, **fields)
    return f"/join/{secret}"


@transaction.atomic
def setup_path() -> str | None:
    """The path of a new link for the first admin, or None once there is one."""
    if User.objects.filter(is_server_admin=True, is_active=True).exists():
        return None
    return _create(Kind.SETUP, 1)


@transaction.atomic
def join_path(*, corpus: Corpus, role: str, uses: int = 1, days: float = 7, actor: User | None) -> str:
    actions.record(actor, corpus.pk, f"Made an invitation for {uses} with the role {role}")
    return _create(Kind.JOIN, days, corpus=corpus, role=role, uses_left=uses)


@transaction.atomic
def password_path(*, user: User, corpus: Corpus | None = None, actor: User | None) -> str:
    people.check_not_crowd(user)
    if actor:
        people.check_may_reset(actor, user)
    Invitation.objects.filter(user=user).delete()
    actions.record(actor, corpus.pk if corpus else None, f"Made a password link for {user.username}")
    return _create(Kind.PASSWORD, 3, user=user)


def usable() -> QuerySet[Invitation]:
    return Invitation.objects.filter(uses_left__gt=0, expires__gt=timezone.now())


def find(secret: str) -> Invitation:
    invitation = usable().filter(digest=people.digest(secret)).first()
    if invitation is None:
        raise NotFound(GONE)
    return invitation


def use_up(invitation: Invitation) -> None:
    """Take one of its uses, in the transaction that acts on it."""
    if not usable().filter(pk=invitation.pk).update(uses_left=F("uses_left") - 1):
        raise NotFound(GONE)


@transaction.atomic
def accept(
    *, invitation: Invitation, user: User | None = None, username: str = "", password: str = ""
) -> User:
    """Use the link, as `user` who is logged in already, or with a new name and password."""
    use_up(invitation)
    if invitation.user:
        if not invitation.user.is_active:
            raise Forbidden(people.DEACTIVATED, code="deactivated")
        people.reset_password(user=invitation.user, password=password)
        return invitation.user
    if invitation.corpus:
        if user and invitation.barred.contains(user):
            raise Forbidden(
                f"An admin took your role in {invitation.corpus.name} away after this link was made. "
                "Ask an admin for a new link."
            )
        user = user or people.create(username=username, password=password)
        people.grant(user=user, corpus=invitation.corpus, role=invitation.role, actor=user)
        return user
    Invitation.objects.filter(kind=Kind.SETUP).delete()
    user = user or people.create(username=username, password=password)
    user.is_server_admin = True
    user.save(update_fields=["is_server_admin"])
    actions.record(user, None, "Became the first admin")
    return user


@transaction.atomic
def withdraw(*, invitation: Invitation, actor: User | None) -> None:
    actions.record(actor, invitation.corpus_id, f"Withdrew an invitation with the role {invitation.role}")
    invitation.delete()
