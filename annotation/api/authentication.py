"""Who is calling: the holder of a token, or a browser that has logged in."""

from rest_framework import authentication, exceptions
from rest_framework.request import Request

from annotation.models import User
from annotation.services.accounts.people import DEACTIVATED, digest


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = User.objects.filter(tokens__digest=digest(key)).first()
        if user is None:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        if not user.is_active:
            raise exceptions.AuthenticationFailed(DEACTIVATED)
        return user, None


class LoginAuthentication(authentication.SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        try:
            super().enforce_csrf(request)
        except exceptions.PermissionDenied:
            raise exceptions.NotAuthenticated("The page's login is out of date. Reload the page.") from None
