"""Fetch and authorise in one call. To an outsider, a corpus looks as if it did not exist."""

from enum import Enum
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from annotation.errors import Forbidden, NotFound
from annotation.models import Campaign, Corpus, CrowdMember, Membership, Role, User
from annotation.services.db import raw_sql

M = TypeVar("M", bound=Model)

# All that a member of a crowd may call. A route that is not listed is closed to them.
CROWD_ROUTES = {
    *("home", "crowd-entrance", "label", "history", "login", "logout", "join", "healthz", "healthz-workers"),
    *("api:schema", "api:claim", "api:judgments", "api:give-back", "api:history", "api:own-training"),
    *("api:guidelines", "api:pair-context", "api:question", "api:offered-sources", "api:topics"),
    *("api:original-file", "api:original-page", "api:judgment-batch", "sign-on", "sign-on-callback"),
}
NOT_FOR_CROWDS = "This browser is taking part in a study, and this is not part of it."


class Right(Enum):
    """What a caller wants to do, with the roles that may."""

    ENTER = (Role.ANNOTATOR, Role.ADJUDICATOR, Role.RESEARCHER, Role.ADMIN)
    LABEL = (Role.ANNOTATOR, Role.ADMIN)
    ADJUDICATE = (Role.ADJUDICATOR, Role.ADMIN)
    RESEARCH = (Role.RESEARCHER, Role.ADMIN)
    MANAGE = (Role.ADMIN,)


def roles(user: User, corpus_id: int) -> set[str]:
    if user.is_server_admin:
        return {Role.ADMIN}
    query = f"SELECT role FROM {raw_sql.table(Membership)} WHERE user_id = %s AND corpus_id = %s"
    return {role for (role,) in raw_sql.fetch(query, user.pk, corpus_id)}


def rights(user: User, corpus_id: int) -> dict[str, bool]:
    """For templates: `can.label`, `can.manage` and so on."""
    held = roles(user, corpus_id)
    return {right.name.lower(): not held.isdisjoint(right.value) for right in Right}


def corpora(user: User) -> QuerySet[Corpus]:
    if user.is_server_admin:
        return Corpus.objects.all()
    return Corpus.objects.filter(pk__in=user.memberships.values("corpus"))


def corpus(user: User, name: str, right: Right) -> Corpus:
    found = Corpus.objects.filter(name=name).first()
    return _authorised(user, found, found.pk if found else None, right, f"corpus named {name!r}")


def campaign(user: User, name: str, right: Right) -> Campaign:
    found = next(iter(raw_sql.select(Campaign, "name = %s AND NOT is_staged", name)), None)
    if user.is_crowd:
        return _crowd_campaign(user, found, name, right)
    return _authorised(user, found, found.corpus_id if found else None, right, f"campaign named {name!r}")


def _crowd_campaign(user: User, found: Campaign | None, name: str, right: Right) -> Campaign:
    member = CrowdMember.objects.filter(user=user).values("crowd__campaign", "started").first()
    if found is None or member is None or member["crowd__campaign"] != found.pk:
        raise NotFound(f"You have no campaign named {name!r}.")
    if Role.ANNOTATOR not in right.value:
        raise Forbidden(NOT_FOR_CROWDS)
    if member["started"] is None:
        raise Forbidden("Read the guidelines and press Start first. The study's link leads to them.")
    return found


def owned(user: User, model: type[M], pk: int, right: Right) -> M:
    """A row of any table that has a `corpus`, such as a run, a job or a document."""
    found: Any = model._default_manager.filter(pk=pk).first()
    what = f"{model._meta.verbose_name} {pk}"
    return _authorised(user, found, found.corpus_id if found else None, right, what)


def server_admin(user: User) -> None:
    if not user.is_server_admin:
        raise Forbidden("Only a server admin may do this.")


def account(user: User, username: str) -> User:
    server_admin(user)
    found = User.objects.named(username)
    if found is None:
        raise NotFound(f"Nobody is named {username!r}.")
    return found


def _authorised(user: User, found: M | None, corpus_id: int | None, right: Right, what: str) -> M:
    held = roles(user, corpus_id or 0) if found else set()
    if found is None or not held:
        raise NotFound(f"You have no {what}.")
    if held.isdisjoint(right.value):
        raise Forbidden(f"This needs the role {' or '.join(right.value)}. Ask an admin of the corpus.")
    return found
