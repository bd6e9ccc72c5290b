"""A corpus's people, its invitations and its log."""

from django.conf import settings
from django.http import HttpRequest
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.models import Invitation, Role
from annotation.services.accounts import invitations, people


class Roles(serializers.Serializer):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.values))


class Member(Roles):
    name = serializers.CharField()


class NewInvitation(serializers.Serializer):
    role = serializers.ChoiceField(Role.values, default="annotator")
    uses = serializers.IntegerField(
        min_value=1, max_value=1000, default=1, help_text="How many people may use it."
    )
    days = serializers.IntegerField(min_value=1, max_value=90, default=7)


class InvitationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    role = serializers.CharField()
    uses_left = serializers.IntegerField()
    expires = serializers.DateTimeField()


class SecretLink(serializers.Serializer):
    link = serializers.CharField(help_text="Shown only this once.")


class LogEntry(serializers.Serializer):
    actor = serializers.CharField(allow_null=True, help_text="Null for the command line.")
    action = serializers.CharField()
    created = serializers.DateTimeField()


def full_address(request: HttpRequest, path: str) -> str:
    return (settings.PUBLIC_URL or request.build_absolute_uri("/").removesuffix("/")) + path


def link_response(request: Request, path: str) -> Response:
    return Response({"link": full_address(request, path)}, status=201)


class MembersView(Endpoint):
    @extend_schema(responses=Member(many=True))
    def get(self, request: Request, name: str) -> Response:
        members = people.members(self.corpus(name, Right.MANAGE))
        return Response([{"name": user.username, "roles": roles} for user, roles in members.items()])


class MemberView(Endpoint):
    @extend_schema(request=Roles, responses=Member)
    def put(self, request: Request, name: str, username: str) -> Response:
        """Set a member's roles. With none they leave the corpus, and their labels stay."""
        corpus = self.corpus(name, Right.MANAGE)
        user, roles = people.member(corpus, username), set(self.body(Roles)["roles"])
        people.set_roles(user=user, corpus=corpus, roles=roles, actor=self.user)
        return Response({"name": user.username, "roles": sorted(roles)})

    def delete(self, request: Request, name: str, username: str) -> Response:
        """Remove a member. Their labels stay, and no link that exists now lets their account back in."""
        corpus = self.corpus(name, Right.MANAGE)
        people.set_roles(user=people.member(corpus, username), corpus=corpus, roles=set(), actor=self.user)
        return Response(status=204)


class MemberPasswordView(Endpoint):
    @extend_schema(responses={201: SecretLink})
    def post(self, request: Request, name: str, username: str) -> Response:
        """A link with which this member sets a new password."""
        corpus = self.corpus(name, Right.MANAGE)
        user = people.member(corpus, username)
        return link_response(request, invitations.password_path(user=user, corpus=corpus, actor=self.user))


class InvitationsView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(InvitationSerializer))
    def get(self, request: Request, name: str) -> Response:
        """The invitations that can still be used."""
        corpus = self.corpus(name, Right.MANAGE)
        return self.page(invitations.usable().filter(corpus=corpus), InvitationSerializer)

    @extend_schema(request=NewInvitation, responses={201: SecretLink})
    def post(self, request: Request, name: str) -> Response:
        corpus = self.corpus(name, Right.MANAGE)
        path = invitations.join_path(corpus=corpus, actor=self.user, **self.body(NewInvitation))
        return link_response(request, path)


class InvitationView(Endpoint):
    def delete(self, request: Request, invitation: int) -> Response:
        invitations.withdraw(invitation=self.owned(Invitation, invitation, Right.MANAGE), actor=self.user)
        return Response(status=204)


class LogView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(LogEntry))
    def get(self, request: Request, name: str) -> Response:
        """What admins did in this corpus."""
        return self.page(self.corpus(name, Right.MANAGE).actions.select_related("actor"), LogEntry)
