"""Check passwords, and slow down guessing."""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from annotation.errors import Forbidden, Refused, Throttled
from annotation.models import LoginFailure, User
from annotation.models.accounts import folded
from annotation.services.accounts import people

WINDOW_MINUTES = 10
# Wrong passwords allowed in the window, by what the attempts share. The last two limits are high, because
# a lab shares one address, and a stranger must not be able to lock someone out.
MAX_FAILURES = {("username", "address"): 5, ("username",): 30, ("address",): 100}


def check(*, username: str, password: str, address: str) -> User:
    username = username.replace("\0", "")
    user = User.objects.named(username)
    # Every spelling of a name counts against one limit, whether or not it has an account.
    attempt = {"username": user.username if user else folded(username)[:150], "address": address[:64]}
    with transaction.atomic():
        LoginFailure.objects.filter(created__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
        for fields, limit in MAX_FAILURES.items():
            if LoginFailure.objects.filter(**{field: attempt[field] for field in fields}).count() >= limit:
                raise Throttled(f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes.")
        # Counted before the slow check, so that guesses sent at once cannot all slip under the limit.
        LoginFailure.objects.create(**attempt)
    if user is None:
        make_password(password)  # as slow as a check, so that the time does not tell which names exist
    if user is None or not user.check_password(password):
        raise Refused(
            "The name or the password is wrong. An admin can give you a link to set a new password."
        )
    LoginFailure.objects.filter(**attempt).delete()
    if not user.is_active:
        raise Forbidden(people.DEACTIVATED, code="deactivated")
    return user
