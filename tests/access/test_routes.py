"""Every route, as every role, as an outsider and as nobody. A new route fails here until it is listed."""

import re

from django.test import Client
from django.urls import get_resolver

from tests.access.conftest import REMARK, undone
from tests.cast import Person

SERVER = {"root"}
MANAGE = SERVER | {"admin"}
RESEARCH = MANAGE | {"researcher"}
ADJUDICATE = MANAGE | {"adjudicator"}
LABEL = MANAGE | {"annotator"}
MEMBERS = RESEARCH | ADJUDICATE | LABEL
USERS = MEMBERS | {"outsider"}
ANYONE = USERS | {"nobody"}

# A name alone stands for all of the route's methods, except those that are listed apart.
API = [
    (ANYONE, "schema"),
    (USERS, "me password tokens token corpora ratings"),
    (MEMBERS, "corpus campaigns campaign topics question offered-sources pair-context"),
    (LABEL, "claim give-back judgments history links"),
    (ADJUDICATE, "adjudications"),
    (RESEARCH, "documents document segments document-segments runs run job progress agreement predictions"),
    (
        RESEARCH,
        "gold-links recall audits audit-pairs replays export table-rows releases release release-diff",
    ),
    (RESEARCH, "alignments sweeps slide-evaluations clusterings evaluations evaluation evaluation-table"),
    (MANAGE, "delete:evaluation"),  # and its author
    (MANAGE, "patch:corpus delete:corpus post:campaigns patch:campaign delete:campaign"),
    (MANAGE, "post:runs delete:run confirm-run cancel-job retry-job post:audits stop-audit rerank"),
    (MANAGE, "sources-campaigns topics-campaigns post:topics"),
    (MANAGE, "imports import import-files import-file preview-import store-import"),
    (MANAGE, "split-segment merge-segments exclude-segments restore-segments"),
    (MANAGE, "cut-document remove-document restore-document"),
    (MANAGE, "members member member-password invitations invitation log"),
    (MEMBERS, "guidelines guidelines-versions"),
    (LABEL, "own-training"),
    (RESEARCH, "compare-campaigns differing-pairs prediction-scores"),
    (MANAGE, "post:guidelines quality-rules known-pairs pick-known-pairs known-pair feed remove-predictions"),
    (MANAGE, "annotators annotator training-decision"),
    (
        SERVER,
        "post:corpora accounts account account-password account-tokens server-log backup restore verify",
    ),
]
PAGES = [
    (ANYONE, "login logout join healthz healthz-workers"),
    (USERS, "home account api-docs ratings"),
    (MEMBERS, "corpus campaign guidelines"),
    (LABEL, "label history compare choose"),
    (ADJUDICATE, "adjudicate settle"),
    (RESEARCH, "documents document runs run agreement recall replays reader other-campaigns model-scores"),
    (RESEARCH, "corpus-export export export-file release"),
    (RESEARCH, "methods new-sweep new-alignment new-slides new-clustering evaluation"),
    (MANAGE, "import import-report document-edit new-campaign campaign-settings people log"),
    (MANAGE, "new-choice-campaign quality annotator known-pairs"),
    (SERVER, "server backup"),
]


def routes():
    """Each route's name, its pattern, one of its methods, and who may use it."""
    api, *pages = get_resolver().url_patterns
    for prefix, patterns, table in (("/api/v1/", api.url_patterns, API), ("/", pages, PAGES)):
        listed = {name: who for who, names in table for name in names.split()}
        assert {name.rpartition(":")[2] for name in listed} == {route.name for route in patterns}
        for route in patterns:
            view = getattr(route.callback, "view_class", None)
            for method in [m for m in ("get", "post", "put", "patch", "delete") if hasattr(view, m)] or [
                "get"
            ]:
                who = listed.get(f"{method}:{route.name}") or listed[route.name]
                yield route.name, prefix + str(route.pattern), method, who


def filled(pattern, world):
    return re.sub(r"([\w-]+)/<\w+:(\w+)>", lambda m: f"{m[1]}/{world(m[1], m[2])}", pattern)


def send(client, method, path):
    with undone(method):
        response = client.generic(method, path, "" if method == "get" else "{}", "application/json")
        body = b"".join(response.streaming_content) if response.streaming else response.content
    return response, body


def logged_in(person):
    client = Client()
    client.force_login(person.user)
    return client


def test_each_route_admits_exactly_its_roles(world, corpus, root, outsider, ann):
    cast = {role: Person(f"an-{role}", corpus, role) for role in ("admin", "researcher", "adjudicator")}
    cast |= {"root": root, "outsider": outsider, "annotator": ann}
    clients = {"nobody": Client(), **{role: logged_in(person) for role, person in cast.items()}}
    wrong = []
    for name, pattern, method, who in routes():
        for role, client in clients.items():
            response, _ = send(client, method, filled(pattern, world))
            status = response.status_code
            if role in who:
                is_right = status not in (401, 403) and (status < 500 or name == "healthz-workers")
            elif role == "nobody":
                is_right = status == 401 or (status == 302 and response.url.startswith("/login"))
            else:
                # An outsider must not learn that the thing exists.
                is_right = status == (404 if role == "outsider" and who != SERVER else 403)
            if not is_right:
                wrong.append(f"{role}: {method} {pattern} gave {status}")
    assert wrong == []


def test_nothing_that_an_annotator_can_fetch_reveals_a_score_or_a_colleague(world, ann):
    client = logged_in(ann)
    for name, pattern, method, who in routes():
        if "annotator" in who and name != "schema":
            body = send(client, method, filled(pattern, world))[1].decode()
            assert not re.search(rf'{REMARK}|\bbob\b|"(score|band|origin)"|\d\.\d-\d\.\d', body), pattern
