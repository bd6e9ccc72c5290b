"""One's own password and tokens, and for server admins everyone's accounts."""

from django.contrib.auth import update_session_auth_hash
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.api.accounts.people import LogEntry, SecretLink, link_response
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.models import AdminAction, User
from annotation.services.accounts import identities, invitations, people


class PasswordChange(serializers.Serializer):
    current = serializers.CharField(trim_whitespace=False)
    new = serializers.CharField(trim_whitespace=False)


class TokenSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    created = serializers.DateTimeField(read_only=True)


class IssuedToken(TokenSerializer):
    token = serializers.CharField(help_text="Shown only this once.")


class AccountFlags(serializers.Serializer):
    is_active = serializers.BooleanField()
    is_server_admin = serializers.BooleanField()
    is_model = serializers.BooleanField()


class Account(AccountFlags):
    name = serializers.CharField(source="username")


class MeView(Endpoint):
    @extend_schema(responses=Account)
    def get(self, request: Request) -> Response:
        return Response(Account(self.user).data)


class PasswordView(Endpoint):
    @extend_schema(request=PasswordChange)
    def post(self, request: Request) -> Response:
        """Change your password. Your other browsers are logged out."""
        people.change_password(user=self.user, **self.body(PasswordChange))
        if request.session.session_key:
            update_session_auth_hash(request, self.user)
        return Response(status=204)


class SignOnView(Endpoint):
    def delete(self, request: Request) -> Response:
        """Unlink your account from single sign-on. You must have a password."""
        identities.unlink(user=self.user)
        return Response(status=204)


class TokensView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(TokenSerializer))
    def get(self, request: Request) -> Response:
        return self.page(self.user.tokens.all(), TokenSerializer)

    @extend_schema(request=TokenSerializer, responses={201: IssuedToken})
    def post(self, request: Request) -> Response:
        token, secret = people.issue_token(user=self.user, actor=self.user, **self.body(TokenSerializer))
        return Response({**TokenSerializer(token).data, "token": secret}, status=201)


class TokenView(Endpoint):
    def delete(self, request: Request, token: int) -> Response:
        """Revoke one of your tokens."""
        people.revoke_tokens(user=self.user, token_id=token, actor=self.user)
        return Response(status=204)


class AccountsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(Account))
    def get(self, request: Request) -> Response:
        access.server_admin(self.user)
        return self.page(User.objects.all(), Account)


class AccountView(Endpoint):
    @extend_schema(request=AccountFlags, responses=Account)
    def patch(self, request: Request, username: str) -> Response:
        """Deactivate or reactivate an account, or mark it a server admin's or a model's. Its labels stay."""
        user = access.account(self.user, username)
        people.change_account(user=user, actor=self.user, **self.body(AccountFlags, partial=True))
        return Response(Account(user).data)


class AccountPasswordView(Endpoint):
    @extend_schema(responses={201: SecretLink})
    def post(self, request: Request, username: str) -> Response:
        """A link with which this person sets a new password."""
        user = access.account(self.user, username)
        return link_response(request, invitations.password_path(user=user, actor=self.user))


class AccountTokensView(Endpoint):
    def delete(self, request: Request, username: str) -> Response:
        """Revoke all of this person's tokens."""
        people.revoke_tokens(user=access.account(self.user, username), token_id=None, actor=self.user)
        return Response(status=204)


class ServerLogView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(LogEntry))
    def get(self, request: Request) -> Response:
        """What admins did, in every corpus and outside them."""
        access.server_admin(self.user)
        return self.page(AdminAction.objects.select_related("actor"), LogEntry)
