"""Prolific's addresses, and the token with which it signs a participant's link."""

import logging
import threading
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.conf import settings

from alignment_engine import extras
from annotation import threads
from annotation.errors import Forbidden, Refused, Unavailable

logger = logging.getLogger(__name__)

IDS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
PLACEHOLDERS = "&".join(name + "={{%" + name + "%}}" for name in IDS)
ISSUER = "https://www.prolific.com"

_CLOCK_LEEWAY = 30  # seconds, as are the next three
_KEYS_MAX_AGE = 600
_KEYS_MIN_AGE = 5  # so that links with unknown keys cannot flood the key server
_TIMEOUT = 10
_REOPEN = "Open the study again from Prolific."


@dataclass
class _Keys:
    """The key server's last good answer, and when it was last asked."""

    key_set: Any = None
    fetched: float = float("-inf")
    asked: float = float("-inf")


_keys = _Keys()
_keys_lock = threading.Lock()


def completion_link(code: str) -> str:
    return f"https://app.prolific.com/submissions/complete?{urlencode({'cc': code})}"


def check_set_up() -> None:
    if not settings.PROLIFIC_KEYS_URL:
        raise Refused("Signed links need Prolific's keys. A server admin must set GOLDALIGN_PROLIFIC_KEYS.")
    extras.require("prolific", "A signed link", Refused)


def verified_ids(token: str, *, study: str, path: str) -> list[str]:
    """The values of `IDS` in a token that Prolific made for this study and for the link with this path."""
    check_set_up()
    from joserfc import errors, jwt

    if not token:
        raise Forbidden(f"This study needs Prolific's signed link. {_REOPEN}")
    expected = jwt.JWTClaimsRegistry(
        leeway=_CLOCK_LEEWAY, iss={"essential": True, "value": ISSUER}, exp={"essential": True}
    )
    try:
        claims = jwt.decode(token, lambda signed: _key(signed.headers().get("kid")), ["RS256"]).claims
        expected.validate(claims)
        ids = [str(claims["prolific"][name]) for name in IDS]
        audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
        # The path holds the link's secret. A proxy may change the host, and the query differs by person.
        is_ours = any(urlsplit(str(audience)).path == path for audience in audiences)
    except errors.ExpiredTokenError:
        raise Forbidden(f"This link has expired. {_REOPEN}") from None
    except (errors.JoseError, KeyError, TypeError, ValueError):
        raise Forbidden(f"This link does not carry Prolific's signature. {_REOPEN}") from None
    if not is_ours or ids[1].lower() != study.lower():  # all studies share the keys
        raise Forbidden("Prolific signed this link for another study. Please tell the researcher.")
    return ids


def _key(key_id: Any) -> Any:
    threads.make_room()
    with _keys_lock:  # people who arrive together share one request
        is_due = _is_stale() or all(key.kid != key_id for key in _keys.key_set)
        if is_due and time.monotonic() - _keys.asked >= _KEYS_MIN_AGE:
            _fetch_keys()
        if _is_stale():
            raise Unavailable(f"Prolific's signature cannot be checked now. Wait a minute. {_REOPEN}")
        return _keys.key_set.get_by_kid(key_id)


def _is_stale() -> bool:
    return time.monotonic() - _keys.fetched > _KEYS_MAX_AGE


def _fetch_keys() -> None:
    import requests
    from joserfc import errors, jwk

    try:
        response = requests.get(settings.PROLIFIC_KEYS_URL, timeout=_TIMEOUT)
        response.raise_for_status()
        _keys.key_set, _keys.fetched = jwk.KeySet.import_key_set(response.json()), time.monotonic()
    except (requests.RequestException, errors.JoseError, KeyError, TypeError, ValueError) as error:
        logger.error("GOLDALIGN_PROLIFIC_KEYS gave no keys: %s", error)
    _keys.asked = time.monotonic()
