"""The pages' addresses."""

from django.urls import path

from annotation.models import Evaluation
from annotation.pages import crowds, exports, gold, ordering, runs, training
from annotation.pages.accounts import accounts, people, sign_on
from annotation.pages.agreement import agreement, annotators, compare_campaigns
from annotation.pages.blocks import campaigns as block_campaigns
from annotation.pages.campaigns import campaigns, guidelines, overview, set_up
from annotation.pages.corpora import corpora, documents, originals
from annotation.pages.evaluations import evaluations, predictions
from annotation.pages.importing import uploads
from annotation.pages.labelling import side_by_side, workspace
from annotation.pages.server import health, server

CORPUS, CAMPAIGN = "corpora/<str:name>", "campaigns/<str:name>"

urlpatterns = [
    # Accounts
    path("login", accounts.login, name="login"),
    path("logout", accounts.logout, name="logout"),
    path("join/<str:secret>", accounts.join, name="join"),
    path("sign-on", sign_on.start, name="sign-on"),
    path("sign-on/callback", sign_on.callback, name="sign-on-callback"),
    path("account", accounts.account, name="account"),
    path(f"{CORPUS}/people", people.members, name="people"),
    path(f"{CORPUS}/log", people.log, name="log"),
    # Corpora
    path("", corpora.home, name="home"),
    path(CORPUS, corpora.corpus, name="corpus"),
    path(f"{CORPUS}/documents", documents.browse, name="documents"),
    path("documents/<int:pk>", documents.document, name="document"),
    path(f"{CORPUS}/originals", originals.original_list, name="originals"),
    # Importing
    path(f"{CORPUS}/import", uploads.new, name="import"),
    path("imports/<int:pk>", uploads.report, name="import-report"),
    path("documents/<int:pk>/edit", uploads.edit, name="document-edit"),
    # Runs
    path(f"{CORPUS}/runs", runs.run_list, name="runs"),
    path("runs/<int:run>", runs.run_page, name="run"),
    # Campaigns
    path(f"{CORPUS}/set-up", set_up.next_step, name="set-up"),
    path(f"{CORPUS}/new-choice-campaign", campaigns.new_choice_campaign, name="new-choice-campaign"),
    path(f"{CORPUS}/new-campaign", campaigns.new_campaign, name="new-campaign"),
    path(CAMPAIGN, overview.overview, name="campaign"),
    path(f"{CAMPAIGN}/settings", campaigns.campaign_settings, name="campaign-settings"),
    path(f"{CAMPAIGN}/guidelines", guidelines.guidelines_page, name="guidelines"),
    # Gold
    path(f"{CAMPAIGN}/gold-changes", gold.changes, name="gold-changes"),
    path(f"{CAMPAIGN}/pairs/<int:pk>", gold.pair_history, name="pair-history"),
    # Labelling
    path(f"{CAMPAIGN}/label", workspace.label, name="label"),
    path(f"{CAMPAIGN}/history", workspace.history, name="history"),
    path(f"{CAMPAIGN}/adjudicate", workspace.adjudicate, name="adjudicate"),
    path(f"{CAMPAIGN}/choose", workspace.choose, name="choose"),
    path(f"{CAMPAIGN}/settle", workspace.settle, name="settle"),
    # Side by side
    path(f"{CAMPAIGN}/compare", side_by_side.compare, name="compare"),
    path(f"{CAMPAIGN}/reader", workspace.reader, name="reader"),
    # Blocks
    path(f"{CORPUS}/new-documents-campaign", block_campaigns.new, name="new-documents-campaign"),
    # Training
    path(f"{CAMPAIGN}/known-pairs", training.known_pairs, name="known-pairs"),
    # Crowds
    path("crowd/<str:secret>", crowds.entrance, name="crowd-entrance"),
    path(f"{CAMPAIGN}/crowd", crowds.manage, name="crowd"),
    path(f"{CAMPAIGN}/crowd/participants.csv", crowds.table_file, name="crowd-table"),
    # Agreement
    path(f"{CAMPAIGN}/agreement", agreement.campaign_report, name="agreement"),
    path("ratings", agreement.ratings, name="ratings"),
    path(f"{CAMPAIGN}/quality", annotators.team_page, name="quality"),
    path(f"{CAMPAIGN}/annotators/<str:username>", annotators.annotator, name="annotator"),
    path(f"{CAMPAIGN}/other-campaigns", compare_campaigns.other_campaigns, name="other-campaigns"),
    # Ordering
    path(f"{CAMPAIGN}/recall", ordering.recall_page, name="recall"),
    path(f"{CORPUS}/replays", ordering.replays_page, name="replays"),
    # Evaluations
    path(f"{CORPUS}/methods", evaluations.methods, name="methods"),
    *(
        path(f"{CORPUS}/methods/{kind}", evaluations.new_evaluation, {"kind": kind}, name=f"new-{kind}")
        for kind in Evaluation.Kind.values
    ),
    path("evaluations/<int:evaluation>", evaluations.evaluation, name="evaluation"),
    path(f"{CAMPAIGN}/predictions", predictions.model_scores, name="model-scores"),
    # Exports
    path(f"{CORPUS}/export", exports.corpus_export, name="corpus-export"),
    path(f"{CORPUS}/export/file", exports.export_file, name="export-file"),
    path(f"{CORPUS}/releases/<int:number>", exports.release, name="release"),
    path(f"{CAMPAIGN}/export", exports.campaign_export, name="export"),
    # Server
    path("server", server.server, name="server"),
    path("api/docs", server.api_docs, name="api-docs"),
    path("server/backup", server.backup, name="backup"),
    path("healthz", health.healthz, name="healthz"),
    path("healthz/workers", health.healthz, {"needs_worker": True}, name="healthz-workers"),
]
