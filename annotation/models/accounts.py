"""People, their roles and their ways in. Secrets are stored only as digests."""

import unicodedata
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    ADJUDICATOR = "adjudicator"
    RESEARCHER = "researcher"
    ADMIN = "admin"


def folded(username: str) -> str:
    """The name without letter case, in any script. The two databases would each fold it differently."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", username).casefold()).strip()


class UserManager(BaseUserManager["User"]):
    def named(self, username: str) -> "User | None":
        """The account with this name in any letter case. Of several namesakes, only the one spelt so."""
        found = list(self.filter(folded_name=folded(username)))
        if len(found) > 1:
            found = [user for user in found if user.username == User.normalize_username(username).strip()]
        return found[0] if found else None


class User(AbstractBaseUser):
    """People are deactivated, never deleted, so their labels keep an author."""

    username = models.CharField(max_length=150, unique=True)
    folded_name = models.TextField()
    # Above 0 only on accounts that goldalign 0.1 let differ from an older one by letter case alone.
    namesake_number = models.PositiveIntegerField(default=0)
    is_active = models.BooleanField(default=True)
    is_server_admin = models.BooleanField(default=False)
    is_model = models.BooleanField(default=False)  # see `gold.model_accounts`
    is_crowd = models.BooleanField(default=False)  # it has no role, and reaches one campaign through its link
    created = models.DateTimeField(default=timezone.now)

    objects = UserManager()
    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["folded_name", "namesake_number"], name="one_account_per_name")
        ]

    def save(self, **options: Any) -> None:
        self.folded_name = folded(self.username)
        super().save(**options)


class Membership(models.Model):
    """One role in one corpus. A person may hold several."""

    user = models.ForeignKey(User, models.CASCADE, related_name="memberships", db_index=False)
    corpus = models.ForeignKey("Corpus", models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role.choices)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "corpus", "role"], name="one_membership")]


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100)
    created = models.DateTimeField(default=timezone.now)


class Identity(models.Model):
    """Who an account is at an OpenID Connect provider."""

    user = models.OneToOneField(User, models.CASCADE, related_name="identity")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_per_identity")]


class Invitation(models.Model):
    """A link that expires. It creates the first admin, gives a role, or sets a password."""

    class Kind(models.TextChoices):
        SETUP = "setup"
        JOIN = "join"
        PASSWORD = "password"

    kind = models.CharField(max_length=10, choices=Kind.choices)
    digest = models.CharField(max_length=64, unique=True)
    corpus = models.ForeignKey("Corpus", models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role.choices, blank=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    # People who have lost this role, or all of theirs, since the link was made.
    barred = models.ManyToManyField(User, related_name="+")
    uses_left = models.PositiveIntegerField(default=1)
    expires = models.DateTimeField()
    created = models.DateTimeField(default=timezone.now)


class LoginFailure(models.Model):
    """In the database, so that the throttle holds across processes and restarts."""

    username = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    created = models.DateTimeField(default=timezone.now, db_index=True)


class AdminAction(models.Model):
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # none: the command line
    corpus = models.ForeignKey("Corpus", models.SET_NULL, null=True, related_name="actions")
    action = models.TextField()
    created = models.DateTimeField(default=timezone.now)
