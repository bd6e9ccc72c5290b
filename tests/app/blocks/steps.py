"""Blocks on the storm corpus, whose three spoken segments face the eight written ones."""

import json
from datetime import timedelta

from django.utils import timezone

from annotation.models import Document
from annotation.services.blocks import gold_blocks

ALL = [("radio:1", "herald:1 post:1"), ("radio:2", "herald:2"), ("radio:3", "")]


def ids(segments):
    return [segment["segment_id"] for segment in segments]


def gold(campaign):
    found = gold_blocks.of_document(campaign, Document.objects.get(name="radio").pk)
    return [(" ".join(one.block.left), " ".join(one.block.right)) for one in found]


def lapse(campaign):
    campaign.assignments.exclude(lease_ends=None).update(lease_ends=timezone.now() - timedelta(seconds=1))


def table(person, name, **query):
    response = person.get("corpora/storm/export", table=name, **query)
    assert response.status_code == 200, response.content
    return [json.loads(line) for line in b"".join(response).splitlines()]
