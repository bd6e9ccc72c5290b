"""Accounts that log in by single sign-on. The provider says who someone is, and never what they may do."""

import re
from itertools import count
from typing import NamedTuple

from django.db import IntegrityError, transaction

from annotation.errors import Conflict, Forbidden, Refused
from annotation.models import Identity, Invitation, User
from annotation.models.accounts import folded
from annotation.services import actions
from annotation.services.accounts import invitations, people


class Claims(NamedTuple):
    """From a verified ID token. Only the first two identify a person: addresses and names change hands."""

    issuer: str
    subject: str
    name: str = ""  # for a new account


def log_in(claims: Claims) -> User:
    user = _owner(claims)
    if user is None:
        raise Forbidden(
            "The provider knows you, but no account here is linked to you. Open your invitation link, or log "
            "in with your password and link the two under your account.",
            code="not_invited",
        )
    return user


@transaction.atomic
def accept(*, invitation: Invitation, claims: Claims) -> User:
    """Use an invitation with single sign-on in place of a password."""
    if invitation.user:
        invitations.use_up(invitation)
        if not invitation.user.is_active:
            raise Forbidden(people.DEACTIVATED, code="deactivated")
        link(user=invitation.user, claims=claims)
        return invitation.user
    user = _owner(claims)
    if user is None:
        user = people.create(username=_free_name(claims.name))
        link(user=user, claims=claims)
    return invitations.accept(invitation=invitation, user=user)


@transaction.atomic
def link(*, user: User, claims: Claims) -> None:
    """Let this identity log in to the account, in place of any earlier one."""
    people.check_not_crowd(user)
    try:
        with transaction.atomic():
            Identity.objects.filter(user=user).delete()
            Identity.objects.create(user=user, issuer=claims.issuer, subject=claims.subject)
    except IntegrityError:
        raise Conflict("That login at the provider is linked to another account here.") from None
    actions.record(user, None, "Linked their account to single sign-on")


@transaction.atomic
def unlink(*, user: User) -> None:
    if not user.has_usable_password():
        raise Conflict(
            "You have no password, so you could not log in again. Ask an admin for a password link."
        )
    if Identity.objects.filter(user=user).delete()[0]:
        actions.record(user, None, "Unlinked their account from single sign-on")


def _owner(claims: Claims) -> User | None:
    user = User.objects.filter(identity__issuer=claims.issuer, identity__subject=claims.subject).first()
    if user and not user.is_active:
        raise Forbidden(people.DEACTIVATED, code="deactivated")
    return user


def _free_name(wanted: str) -> str:
    """A name that is taken belongs to someone else, so it gets a number."""
    try:
        base = people.checked_username(re.sub(r"[\s/\\]+", " ", wanted)[:100])
    except Refused:
        base = "user"
    names = (base if number == 1 else f"{base}-{number}" for number in count(1))
    return next(name for name in names if not User.objects.filter(folded_name=folded(name)).exists())
