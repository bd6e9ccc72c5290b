"""Every route, with the roles that may use it. A new route fails the tests until it is listed here."""

from typing import NamedTuple

from django.urls import get_resolver

SERVER = {"root"}
MANAGE = SERVER | {"admin"}
RESEARCH = MANAGE | {"researcher"}
ADJUDICATE = MANAGE | {"adjudicator"}
LABEL = MANAGE | {"annotator"}
MEMBERS = RESEARCH | ADJUDICATE | LABEL
USERS = MEMBERS | {"outsider"}
CROWD = {"participant"}  # who came through the link of the campaign that is asked about
ANYONE = USERS | CROWD | {"nobody"}

# A name alone stands for all of the route's methods, except those that are listed apart.
API = [
    (ANYONE, "schema"),
    (USERS, "me own-sign-on password tokens token corpora ratings"),
    (MEMBERS, "corpus campaigns campaign"),
    (LABEL, "links"),
    (ADJUDICATE, "adjudications document-cases document-case block-rulings"),
    (LABEL, "blocks own-documents own-document suggestions"),
    (RESEARCH, "gold-documents gold-document"),
    (MANAGE, "documents-campaigns document-rules suggest-links"),
    (RESEARCH, "documents document segments document-segments runs run job progress agreement predictions"),
    (
        RESEARCH,
        "gold-links recall audits audit-pairs replays export table-rows releases release release-diff",
    ),
    (RESEARCH, "alignments sweeps slide-evaluations clusterings evaluations evaluation evaluation-table"),
    (MANAGE, "delete:evaluation"),  # and its author
    (MANAGE, "patch:corpus delete:corpus post:campaigns patch:campaign delete:campaign"),
    (
        MANAGE,
        "post:runs imported-runs delete:run confirm-run cancel-job retry-job post:audits stop-audit rerank",
    ),
    (MANAGE, "sources-campaigns topics-campaigns post:topics set-up set-up-scoring"),
    (MANAGE, "imports import import-files import-file preview-import store-import"),
    (MANAGE, "split-segment merge-segments exclude-segments restore-segments"),
    (MANAGE, "cut-document remove-document restore-document"),
    (MANAGE, "members member member-password invitations invitation log"),
    (MEMBERS | CROWD, "original-file original-page"),
    (RESEARCH, "originals"),
    (MANAGE, "original transcribe"),
    (MEMBERS, "guidelines-versions"),
    (RESEARCH, "pairs pair-history gold-changes"),
    (RESEARCH, "compare-campaigns differing-pairs prediction-scores"),
    (MANAGE, "post:guidelines quality-rules known-pairs pick-known-pairs known-pair feed remove-predictions"),
    (RESEARCH, "extend"),
    (MANAGE, "post:extend merge patch:document"),
    (MANAGE, "annotators annotator training-decision crowd crowd-participants"),
    (RESEARCH, "model-runs"),
    (MANAGE, "post:model-runs model-suggestions"),
    (SERVER, "endpoints remove-endpoint"),
    (
        SERVER,
        "post:corpora accounts account account-password account-tokens server-log backup restore verify",
    ),
    (MEMBERS | CROWD, "topics question offered-sources pair-context guidelines"),
    (LABEL | CROWD, "claim give-back judgments judgment-batch history own-training"),
]
PAGES = [
    (ANYONE, "login logout join healthz healthz-workers"),
    (USERS, "account api-docs ratings"),
    (MEMBERS, "corpus campaign guidelines"),
    (LABEL, "compare choose"),
    (ADJUDICATE, "adjudicate settle"),
    (RESEARCH, "documents document runs run agreement recall replays reader other-campaigns model-scores"),
    (RESEARCH, "originals corpus-export export export-file release gold-changes pair-history"),
    (RESEARCH, "methods new-sweep new-alignment new-slides new-clustering evaluation"),
    (MANAGE, "set-up import import-report document-edit new-campaign campaign-settings people log"),
    (MANAGE, "new-choice-campaign new-documents-campaign quality annotator known-pairs"),
    (SERVER, "server backup"),
    (MANAGE, "crowd crowd-table"),
    (ANYONE, "crowd-entrance sign-on sign-on-callback"),
    (USERS | CROWD, "home"),
    (LABEL | CROWD, "label history"),
]


class Route(NamedTuple):
    name: str
    pattern: str  # such as "/api/v1/campaigns/<str:name>/claim"
    method: str
    roles: set[str]


def routes():
    """Each method of each API route and page."""
    api, *pages = get_resolver().url_patterns
    for prefix, patterns, table in (("/api/v1/", api.url_patterns, API), ("/", pages, PAGES)):
        roles = {name: admitted for admitted, names in table for name in names.split()}
        unmatched = {name.rpartition(":")[2] for name in roles} ^ {route.name for route in patterns}
        assert not unmatched, f"These are either listed or routed under {prefix}, but not both: {unmatched}"
        for route in patterns:
            view = getattr(route.callback, "view_class", None)
            methods = [name for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name)]
            for method in methods or ["post" if route.name == "logout" else "get"]:
                admitted = roles.get(f"{method}:{route.name}") or roles[route.name]
                yield Route(route.name, prefix + str(route.pattern), method, admitted)
