"""Every route, as every role, as an outsider and as nobody."""

import re

from tests.access.routes import SERVER, routes
from tests.access.world import REMARK


def is_expected(route, role, response):
    status = response.status_code
    if role in route.roles:
        if route.name == "healthz-workers":
            return status == 503  # no worker runs in these tests
        if (route.name, role) == ("crowd-entrance", "participant"):
            return status in (302, 403)  # a second id in their browser is refused
        # Other methods are sent an empty body, which may be refused for its content or the data's state.
        return status < 400 or (route.method != "get" and status in (400, 409, 415))
    if role == "participant":
        return status == 403
    if role == "nobody":
        return status == 401 or (status == 302 and response.url.startswith("/login"))
    # An outsider must not learn that the thing exists.
    return status == (404 if role == "outsider" and route.roles != SERVER else 403)


def test_each_route_admits_exactly_its_roles(world):
    wrong = []
    for route in routes():
        for role in (*world.clients, "participant"):
            response, body = world.request(route, role)
            if not is_expected(route, role, response):
                wrong.append(
                    f"{role}: {route.method} {route.pattern} gave {response.status_code} {body[:99]}"
                )
    assert not wrong, "\n".join(wrong)


def test_nothing_that_an_annotator_can_fetch_reveals_a_score_or_a_colleague(world):
    secrets = rf'{REMARK}|\bbob\b|"(score|band|origin)"|\d\.\d-\d\.\d'
    for route in routes():
        if "annotator" in route.roles and route.name != "schema":
            for campaign in world.held_pairs:
                body = world.request(route, "annotator", campaign)[1].decode(errors="replace")
                assert not re.search(secrets, body), (route, campaign)


def test_a_participant_reaches_no_other_campaign_of_the_corpus(world):
    world.clients["stranger"] = world.participants["pilot"].client
    for route in routes():
        if "campaigns/<" in route.pattern:
            for campaign in ("sources", "whole"):
                status = world.request(route, "stranger", campaign)[0].status_code
                assert status in (403, 404), (route, campaign)


def test_a_participant_gets_only_the_originals_of_their_own_texts(world, corpus):
    route = next(route for route in routes() if route.name == "original-file")
    corpus.documents.update(original=None)
    corpus.documents.create(name="apart", group="elsewhere", original=corpus.originals.get())
    for campaign in world.participants:
        assert world.request(route, "participant", campaign)[0].status_code == 404


def test_nothing_that_a_participant_can_fetch_reveals_a_colleague_or_another_campaign(world):
    secrets = rf'{REMARK}|\bbob\b|"(score|band|origin)"|worker-|/corpora/|campaigns/(whole|repeat)'
    for route in routes():
        if "participant" in route.roles and route.name != "schema":
            for campaign in world.participants:
                body = world.request(route, "participant", campaign)[1].decode(errors="replace")
                assert not re.search(secrets, body), (route, campaign)
