"""A campaign's link for a crowd, and the table for approval."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import Right
from annotation.api.accounts.people import full_address
from annotation.api.base import Endpoint
from annotation.models import Crowd
from annotation.services.crowds import approval, links


def _code(help_text: str) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, help_text=f"{help_text} Blank: a random one.")


class CrowdSettings(serializers.Serializer):
    quota = serializers.IntegerField(help_text="Labels per person, checks included.")
    code = serializers.CharField(help_text="The completion code.")
    cap = serializers.IntegerField(help_text="How many people may consent.")
    is_open = serializers.BooleanField(help_text="Those who have consented can finish either way.")
    consent = serializers.CharField(allow_blank=True, help_text="Markdown. Blank: ours.")
    no_consent_code = _code("For someone who declines.")
    failed_training_code = _code("For someone below the pass mark.")
    no_work_code = _code("For when the work or the places have run out.")
    id_parameter = serializers.CharField(help_text="Where the address holds the participant's id.")
    signed_study = serializers.CharField(
        allow_blank=True, help_text="A Prolific study's id. Only links signed for it are taken."
    )


class CrowdLink(CrowdSettings):
    link = serializers.CharField()
    places_taken = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField())


class CrowdStatus(serializers.Serializer):
    crowd = CrowdLink(allow_null=True, help_text="Null until the link is made.")


class CrowdTable(serializers.Serializer):
    results = serializers.ListField(child=serializers.DictField(), help_text=", ".join(approval.COLUMNS))


def described(crowd: Crowd, server: str) -> dict[str, Any]:
    return {
        **CrowdSettings(crowd).data,
        "link": links.address(crowd, server),
        "places_taken": links.places_taken(crowd),
        "warnings": links.warnings(crowd),
    }


class CrowdView(Endpoint):
    @extend_schema(responses=CrowdStatus)
    def get(self, request: Request, name: str) -> Response:
        crowd = links.of(self.campaign(name, Right.MANAGE))
        return Response({"crowd": crowd and described(crowd, full_address(request, ""))})

    @extend_schema(request=CrowdSettings, responses=CrowdStatus)
    def patch(self, request: Request, name: str) -> Response:
        """Make the link, which needs `quota` and `code`, or change its settings."""
        campaign = self.campaign(name, Right.MANAGE)
        crowd = links.configure(campaign=campaign, actor=self.user, **self.body(CrowdSettings, partial=True))
        return Response({"crowd": described(crowd, full_address(request, ""))})


class CrowdParticipantsView(Endpoint):
    @extend_schema(responses=CrowdTable)
    def get(self, request: Request, name: str) -> Response:
        """Each participant's platform ids, outcome, time and check accuracy."""
        return Response({"results": approval.rows(self.campaign(name, Right.MANAGE))})
