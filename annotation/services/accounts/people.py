"""Accounts, roles and API tokens."""

import hashlib
import secrets

from django.contrib.auth import password_validation
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from annotation.errors import Conflict, Forbidden, NotFound, Refused
from annotation.models import Corpus, Invitation, LoginFailure, Membership, Role, Token, User
from annotation.models.accounts import folded
from annotation.services import actions
from annotation.services.campaigns import team
from annotation.services.labelling import queue
from annotation.services.names import checked_name

DEACTIVATED = "This account has been deactivated. A server admin can reactivate it."


def digest(secret: str) -> str:
    """Hash a token or link for storage. Our secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def checked_username(username: str) -> str:
    return checked_name(User.normalize_username(username), "user", limit=150)


def create(*, username: str, password: str | None = None, **flags: bool) -> User:
    """Create an account. With no password, the person cannot log in until they follow a password link."""
    user = User(username=checked_username(username), **flags)
    if password is None:
        user.set_unusable_password()
    else:
        _set_password(user, password)
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise Conflict(
            f"The name {user.username!r} is taken, in this or another letter case. "
            "Choose another, or log in first."
        ) from None
    return user


def find(username: str) -> User | None:
    """The account with this name in any letter case. Refuses a spelling that could mean several."""
    found = User.objects.named(checked_username(username))
    if found is None and (namesakes := User.objects.filter(folded_name=folded(username)).order_by("pk")):
        names = " or ".join(repr(user.username) for user in namesakes)
        raise Conflict(f"{username!r} could mean {names}. Write the name exactly as one of those.")
    return found


def find_or_create(username: str, *, is_model: bool = False) -> User:
    return find(username) or create(username=username, is_model=is_model)


def _set_password(user: User, password: str) -> None:
    try:
        password_validation.validate_password(password, user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None
    user.set_password(password)


def reset_password(*, user: User, password: str) -> None:
    """Store a new password. That ends a lockout, which guarded the old one."""
    _set_password(user, password)
    user.save(update_fields=["password"])
    LoginFailure.objects.filter(username=user.username).delete()


def change_password(*, user: User, current: str, new: str) -> None:
    if not user.check_password(current):
        raise Refused("The current password is wrong.")
    reset_password(user=user, password=new)


def check_not_crowd(user: User) -> None:
    """An id in an address opens such an account, so it must never lead to more than one campaign."""
    if user.is_crowd:
        raise Conflict(
            f"{user.username} came through a crowd's link, so it can have no role, password or token. "
            "Invite the person to an account of their own."
        )


def members(corpus: Corpus) -> dict[User, list[str]]:
    """Everyone with a role in the corpus, by name, and their roles."""
    found: dict[User, list[str]] = {}
    for membership in corpus.memberships.select_related("user").order_by("user__username", "role"):
        found.setdefault(membership.user, []).append(membership.role)
    return found


def member(corpus: Corpus, username: str) -> User:
    user = User.objects.named(username)
    if user is None or not user.memberships.filter(corpus=corpus).exists():
        raise NotFound(f"Nobody named {username!r} has a role in {corpus.name}.")
    return user


@transaction.atomic
def grant(*, user: User, corpus: Corpus, role: str, actor: User | None) -> None:
    check_not_crowd(user)
    if Membership.objects.get_or_create(user=user, corpus=corpus, role=role)[1]:
        actions.record(actor, corpus.pk, f"Gave {user.username} the role {role}")


def set_roles(*, user: User, corpus: Corpus, roles: set[str], actor: User | None) -> None:
    """Replace a person's roles. With no roles left, the person leaves the corpus. Their labels stay."""
    if user == actor and not user.is_server_admin and Role.ADMIN not in roles:
        raise Conflict("You cannot take the admin role from yourself. Ask another admin.")
    with transaction.atomic():
        lost = Membership.objects.filter(user=user, corpus=corpus).exclude(role__in=roles)
        # They may have kept a link that has uses left. Only one that is made later lets them back in.
        links = corpus.invitations.filter(uses_left__gt=0)
        for link in links.filter(role__in=lost.values("role")) if roles else links:
            link.barred.add(user)
        lost.delete()
        for role in roles:
            Membership.objects.get_or_create(user=user, corpus=corpus, role=role)
        listed = ", ".join(sorted(roles)) or "none"
        actions.record(actor, corpus.pk, f"Set the roles of {user.username} to {listed}")
    if roles.isdisjoint({Role.ANNOTATOR, Role.ADMIN}):
        for campaign in corpus.campaigns.filter(participants__annotator=user):
            queue.give_back(campaign=campaign, annotator=user)


@transaction.atomic
def change_account(*, user: User, actor: User | None, **flags: bool) -> User:
    """Set `is_active`, `is_server_admin` or `is_model`. A model's labels are set aside, so pairs reopen."""
    if flags.get("is_model") == user.is_model:
        del flags["is_model"]
    if user == actor and not (flags.get("is_active", True) and flags.get("is_server_admin", True)):
        raise Conflict("You cannot lock yourself out. Ask another server admin.")
    if flags.get("is_server_admin"):
        check_not_crowd(user)
    for name, value in flags.items():
        setattr(user, name, value)
        flag = name.removeprefix("is_").replace("_", " ")
        actions.record(actor, None, f"Set {flag} to {value} for {user.username}")
    user.save(update_fields=list(flags))
    if flags.get("is_model"):
        team.set_aside_everywhere(annotator=user, actor=actor)
    if not user.is_active:
        Invitation.objects.filter(user=user).delete()
    return user


def check_may_reset(actor: User, user: User) -> None:
    """Refuse unless the actor holds every right of the user, since a password link gives the account."""
    if actor.is_server_admin:
        return
    administered = actor.memberships.filter(role=Role.ADMIN).values("corpus")
    if user.is_server_admin or user.memberships.exclude(corpus__in=administered).exists():
        raise Forbidden(
            f"{user.username} also works outside your corpora. Ask a server admin to reset the password."
        )


@transaction.atomic
def issue_token(*, user: User, name: str, actor: User | None) -> tuple[Token, str]:
    """Make a token, and return it with its secret, which is never shown again."""
    check_not_crowd(user)
    secret = secrets.token_hex(24)
    actions.record(actor, None, f"Made an API token for {user.username}")
    return Token.objects.create(user=user, name=name, digest=digest(secret)), secret


@transaction.atomic
def revoke_tokens(*, user: User, token_id: int | None, actor: User | None) -> None:
    """Revoke one token, or with no id all of them."""
    tokens = user.tokens.all() if token_id is None else user.tokens.filter(pk=token_id)
    count, _ = tokens.delete()
    if token_id is not None and not count:
        raise NotFound(f"You have no token {token_id}.")
    actions.record(actor, None, f"Revoked {count} of the API tokens of {user.username}")
