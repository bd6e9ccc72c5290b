"""Chat endpoints, running a model through one, and showing its labels to annotators."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.access import Right
from annotation.api.base import Endpoint, PageQuery, paged
from annotation.models import ChatEndpoint
from annotation.services.labelling import model_suggestions
from annotation.services.model_runs import endpoints, model_runs


class ChatAddress(serializers.Serializer):
    name = serializers.CharField()
    url = serializers.CharField(max_length=2000, help_text="An OpenAI-compatible base address.")
    key_variable = serializers.CharField(
        default=endpoints.DEFAULT_KEY_VARIABLE,
        help_text="The worker's environment variable that holds the key.",
    )


class ChatAddressName(serializers.Serializer):
    name = serializers.CharField()


class NewModelRun(serializers.Serializer):
    name = serializers.CharField(help_text="What reports call it. The same name goes on where it stopped.")
    endpoint = serializers.CharField(help_text="The name that a server admin gave it.")
    model = serializers.CharField(help_text="As the endpoint names it.")
    trial = serializers.BooleanField(default=True, help_text="Only a few pairs. A trial must come first.")
    limit = serializers.IntegerField(
        required=False, allow_null=True, max_value=10**9, help_text="Further pairs."
    )
    reply_tokens = serializers.IntegerField(required=False, allow_null=True)


class StartedModelRun(serializers.Serializer):
    job = serializers.IntegerField()


class ModelState(serializers.Serializer):
    name = serializers.CharField()
    model = serializers.CharField()
    url = serializers.CharField()
    messages = serializers.ListField(child=serializers.DictField(), help_text="Sent before each pair.")
    reply_tokens = serializers.IntegerField()
    is_outdated = serializers.BooleanField(help_text="The wording or guidelines have changed since.")
    asked = serializers.IntegerField()
    bad_replies = serializers.IntegerField()
    tokens_used = serializers.IntegerField(allow_null=True)
    pairs_left = serializers.IntegerField()
    tokens_per_pair = serializers.IntegerField()
    expected_tokens = serializers.IntegerField()
    job = serializers.IntegerField(allow_null=True, help_text="Its last job, unless that is done.")
    trial = serializers.ListField(child=serializers.DictField())


class ModelSuggestions(serializers.Serializer):
    model = serializers.CharField(allow_blank=True, help_text="Empty for none.")
    blind_share = serializers.FloatField(required=False, help_text="Of pairs, which get no suggestion.")


class ChatAddressesView(Endpoint):
    @extend_schema(parameters=[PageQuery], responses=paged(ChatAddress))
    def get(self, request: Request) -> Response:
        """The endpoints that corpora's admins may send texts to."""
        access.server_admin(self.user)
        return self.page(ChatEndpoint.objects.all(), ChatAddress)

    @extend_schema(request=ChatAddress, responses={201: ChatAddress})
    def post(self, request: Request) -> Response:
        """Add an endpoint. Every corpus's admins can then spend its key."""
        access.server_admin(self.user)
        return Response(
            ChatAddress(endpoints.add(actor=self.user, **self.body(ChatAddress))).data, status=201
        )


class RemoveChatAddressView(Endpoint):
    @extend_schema(request=ChatAddressName)
    def post(self, request: Request) -> Response:
        """Remove an endpoint, which stops the jobs that use it."""
        access.server_admin(self.user)
        endpoints.remove(actor=self.user, **self.body(ChatAddressName))
        return Response(status=204)


class ModelRunsView(Endpoint):
    @extend_schema(responses=paged(ModelState))
    def get(self, request: Request, name: str) -> Response:
        """Each model that was run here: its prompt, its trial, and the tokens that the rest would take."""
        setups = self.campaign(name, Right.RESEARCH).model_setups.order_by("name")
        return Response({"results": [model_runs.describe(setup) for setup in setups], "next": None})

    @extend_schema(request=NewModelRun, responses={202: StartedModelRun})
    def post(self, request: Request, name: str) -> Response:
        """Have a model label pairs. This sends their texts, and the guidelines, to the endpoint."""
        campaign, body = self.campaign(name, Right.MANAGE), self.body(NewModelRun)
        body["endpoint"] = endpoints.named(body["endpoint"])
        return Response({"job": model_runs.start(campaign=campaign, actor=self.user, **body).pk}, status=202)


class ModelSuggestionsView(Endpoint):
    @extend_schema(request=ModelSuggestions, responses=ModelSuggestions)
    def post(self, request: Request, name: str) -> Response:
        """Show annotators one model's labels, or none. Assisted labels are marked, and left out of kappa."""
        campaign, body = self.campaign(name, Right.MANAGE), self.body(ModelSuggestions)
        campaign = model_suggestions.change(
            campaign=campaign, model=body["model"], blind_share=body.get("blind_share"), actor=self.user
        )
        return Response({"model": campaign.suggesting_model, "blind_share": campaign.blind_share})
