"""Single sign-on by OpenID Connect: the way to the provider, and the way back."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotation import threads
from annotation.api.accounts.people import full_address
from annotation.environment import OpenIDProvider
from annotation.errors import Forbidden, NotFound, Refused, Unavailable
from annotation.pages.accounts.accounts import own_page_or_home
from annotation.pages.base import user_of
from annotation.services.accounts import identities, invitations

logger = logging.getLogger(__name__)

_PURPOSE = "sign_on_purpose"  # in the session
_TIMEOUT = 10  # seconds


@login_not_required
def start(request: HttpRequest) -> HttpResponse:
    """A POST, so that another site cannot make someone use an invitation or link an account."""
    if request.method != "POST" or not settings.OIDC:
        return redirect("login")
    secret = request.POST.get("invitation")
    purpose = {
        "invitation": invitations.find(secret).pk if secret else None,
        "link": request.user.pk if "link" in request.POST else None,
        "next": request.POST.get("next", ""),
    }
    with _calling(settings.OIDC) as client:
        address = client.authorize_redirect(request, full_address(request, reverse("sign-on-callback"))).url
    request.session[_PURPOSE] = purpose
    # Browsers apply `form-action 'self'` to a redirect after a form, but not to a refresh.
    response = render(request, "accounts/sign_on.html", {"address": address, "provider": settings.OIDC.name})
    response["Refresh"] = f"0; url={address}"
    return response


@login_not_required
def callback(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC:
        return redirect("login")
    purpose = request.session.pop(_PURPOSE, None)
    if purpose is None:
        raise Refused(
            "This sign-on is over, or began in another browser or at another address. Log in again."
        )
    claims = _verified_claims(request, settings.OIDC)
    if purpose["link"]:
        if purpose["link"] != request.user.pk:
            raise Forbidden("You were logged out meanwhile, so nothing was linked. Log in again.")
        identities.link(user=user_of(request), claims=claims)
        return redirect("account")
    if purpose["invitation"]:
        invitation = invitations.usable().filter(pk=purpose["invitation"]).first()
        if invitation is None:
            raise NotFound(invitations.GONE)
        user = identities.accept(invitation=invitation, claims=claims)
    else:
        user = identities.log_in(claims)
    auth.login(request, user)
    return redirect(own_page_or_home(purpose["next"]))


def _verified_claims(request: HttpRequest, provider: OpenIDProvider) -> identities.Claims:
    """Authlib checks the state, the signature, the nonce and the times."""
    required = {
        "iss": {"essential": True, "value": provider.issuer},
        "aud": {"essential": True, "value": provider.client_id},
    }
    with _calling(provider) as client:
        token = client.authorize_access_token(request, claims_options=required)
        found = token["userinfo"] if "id_token" in token else {}
    subject = found.get("sub")
    if not isinstance(subject, str) or not 0 < len(subject) <= 255 or "\0" in subject:
        raise Forbidden("The provider did not say who you are. Tell the server's admin.")
    return identities.Claims(
        found["iss"], subject, str(found.get("preferred_username") or found.get("name") or "")
    )


@contextmanager
def _calling(provider: OpenIDProvider) -> Iterator[Any]:
    """The provider's client. Its failures become refusals."""
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError
    from requests import RequestException

    threads.make_room()
    try:
        yield _client(provider)
    except RequestException as error:
        logger.error("The sign-on provider failed: %s", error)
        raise Unavailable("The sign-on provider did not answer. Try again, or use a password.") from None
    except (AuthlibBaseError, JoseError) as error:
        if error.error == "access_denied":
            raise Forbidden("The sign-on was cancelled or refused at the provider.") from None
        logger.warning("A sign-on failed: %r", str(error)[:500])
        raise Forbidden("The sign-on failed. Log in again. The server's log has the cause.") from None


@cache
def _client(provider: OpenIDProvider) -> Any:
    """It keeps the provider's description and keys."""
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        issuer=provider.issuer,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile",
            "code_challenge_method": "S256",
            "default_timeout": _TIMEOUT,
        },
    )
