"""The API's routes, which stand under /api/v1/."""

from django.urls import URLPattern, path

from annotation.api import crowds, editing, gold, jobs, model_runs, runs, schema, task_types, training
from annotation.api.accounts import accounts, people
from annotation.api.agreement import agreement, annotators, compare_campaigns
from annotation.api.base import Endpoint
from annotation.api.blocks import blocks, review
from annotation.api.blocks import campaigns as block_campaigns
from annotation.api.campaigns import campaigns, feeding, growing, guidelines, set_up
from annotation.api.corpora import corpora, documents, originals
from annotation.api.evaluations import evaluations, predictions
from annotation.api.exports import exports, releases
from annotation.api.importing import uploads
from annotation.api.labelling import adjudication, batch, context, history, judgments, side_by_side
from annotation.api.ordering import recall, replays
from annotation.api.server import backups, verification

CORPUS, CAMPAIGN = "corpora/<str:name>", "campaigns/<str:name>"


def _route(address: str, view: type[Endpoint], name: str) -> URLPattern:
    return path(address, view.as_view(), name=name)


urlpatterns = [
    # Accounts
    _route("me", accounts.MeView, "me"),
    _route("me/password", accounts.PasswordView, "password"),
    _route("me/sign-on", accounts.SignOnView, "own-sign-on"),
    _route("me/tokens", accounts.TokensView, "tokens"),
    _route("me/tokens/<int:token>", accounts.TokenView, "token"),
    _route("users", accounts.AccountsView, "accounts"),
    _route("users/<str:username>", accounts.AccountView, "account"),
    _route("users/<str:username>/password-link", accounts.AccountPasswordView, "account-password"),
    _route("users/<str:username>/tokens", accounts.AccountTokensView, "account-tokens"),
    _route("log", accounts.ServerLogView, "server-log"),
    _route(f"{CORPUS}/people", people.MembersView, "members"),
    _route(f"{CORPUS}/people/<str:username>", people.MemberView, "member"),
    _route(f"{CORPUS}/people/<str:username>/password-link", people.MemberPasswordView, "member-password"),
    _route(f"{CORPUS}/invitations", people.InvitationsView, "invitations"),
    _route("invitations/<int:invitation>", people.InvitationView, "invitation"),
    _route(f"{CORPUS}/log", people.LogView, "log"),
    # Corpora
    _route("corpora", corpora.CorporaView, "corpora"),
    path(CORPUS, corpora.CorpusView.as_view(), name="corpus"),
    _route(f"{CORPUS}/documents", documents.DocumentsView, "documents"),
    _route(f"{CORPUS}/segments", documents.SegmentsView, "segments"),
    _route("documents/<int:document>", documents.DocumentView, "document"),
    _route("documents/<int:document>/segments", documents.DocumentSegmentsView, "document-segments"),
    _route(f"{CORPUS}/originals", originals.OriginalsView, "originals"),
    _route("originals/<int:original>", originals.OriginalView, "original"),
    _route("originals/<int:original>/file", originals.OriginalFileView, "original-file"),
    _route("originals/<int:original>/pages/<int:page>", originals.OriginalPageView, "original-page"),
    _route("originals/<int:original>/transcribe", originals.TranscribeView, "transcribe"),
    # Editing
    _route(f"{CORPUS}/segments/split", editing.SplitSegmentView, "split-segment"),
    _route(f"{CORPUS}/segments/merge", editing.MergeSegmentsView, "merge-segments"),
    _route(f"{CORPUS}/segments/exclude", editing.ExcludeSegmentsView, "exclude-segments"),
    _route(f"{CORPUS}/segments/restore", editing.RestoreSegmentsView, "restore-segments"),
    _route("documents/<int:document>/cut", editing.CutDocumentView, "cut-document"),
    _route("documents/<int:document>/remove", editing.RemoveDocumentView, "remove-document"),
    _route("documents/<int:document>/restore", editing.RestoreDocumentView, "restore-document"),
    # Importing
    _route(f"{CORPUS}/imports", uploads.ImportsView, "imports"),
    _route("imports/<int:batch>", uploads.ImportView, "import"),
    _route("imports/<int:batch>/files", uploads.ImportFilesView, "import-files"),
    _route("imports/<int:batch>/files/<int:file>", uploads.ImportFileView, "import-file"),
    _route("imports/<int:batch>/preview", uploads.PreviewImportView, "preview-import"),
    _route("imports/<int:batch>/store", uploads.StoreImportView, "store-import"),
    _route(f"{CAMPAIGN}/predictions", uploads.PredictionsView, "predictions"),
    # Runs
    _route(f"{CORPUS}/runs", runs.RunsView, "runs"),
    _route(f"{CORPUS}/runs/scores", runs.ImportedRunsView, "imported-runs"),
    _route("runs/<int:run>", runs.RunView, "run"),
    _route("runs/<int:run>/confirm", runs.ConfirmRunView, "confirm-run"),
    # Task types
    _route(f"{CORPUS}/sources-campaigns", task_types.SourcesCampaignsView, "sources-campaigns"),
    _route(f"{CORPUS}/topics-campaigns", task_types.TopicsCampaignsView, "topics-campaigns"),
    _route(f"{CAMPAIGN}/topics", task_types.TopicsView, "topics"),
    _route(f"{CAMPAIGN}/questions/<int:pair>", task_types.QuestionView, "question"),
    _route(f"{CAMPAIGN}/sources", task_types.OfferedSourcesView, "offered-sources"),
    # Campaigns
    _route(f"{CORPUS}/campaigns", campaigns.CampaignsView, "campaigns"),
    _route(f"{CORPUS}/set-up", set_up.SetUpView, "set-up"),
    _route(f"{CORPUS}/set-up/score", set_up.SetUpScoringView, "set-up-scoring"),
    path(CAMPAIGN, campaigns.CampaignView.as_view(), name="campaign"),
    _route(f"{CAMPAIGN}/progress", campaigns.ProgressView, "progress"),
    _route(f"{CAMPAIGN}/extend", growing.ExtendView, "extend"),
    _route(f"{CAMPAIGN}/merge", growing.MergeView, "merge"),
    _route(f"{CAMPAIGN}/feed", feeding.FeedView, "feed"),
    _route(f"{CAMPAIGN}/guidelines", guidelines.GuidelinesView, "guidelines"),
    _route(f"{CAMPAIGN}/guidelines/versions", guidelines.GuidelinesVersionsView, "guidelines-versions"),
    # Gold
    _route(f"{CAMPAIGN}/pairs", gold.PairsView, "pairs"),
    _route(f"{CAMPAIGN}/pairs/<int:pk>/history", gold.PairHistoryView, "pair-history"),
    _route(f"{CAMPAIGN}/gold-changes", gold.GoldChangesView, "gold-changes"),
    # Labelling
    _route(f"{CAMPAIGN}/adjudications", adjudication.AdjudicationsView, "adjudications"),
    _route(f"{CAMPAIGN}/pairs/<int:pk>/context", context.PairContextView, "pair-context"),
    _route(f"{CAMPAIGN}/history", history.HistoryView, "history"),
    _route(f"{CAMPAIGN}/claim", judgments.ClaimView, "claim"),
    _route(f"{CAMPAIGN}/give-back", judgments.ReleaseHeldView, "give-back"),
    _route(f"{CAMPAIGN}/judgments", judgments.JudgmentsView, "judgments"),
    _route(f"{CAMPAIGN}/judgments/batch", batch.JudgmentBatchView, "judgment-batch"),
    _route(f"{CAMPAIGN}/links", side_by_side.LinksView, "links"),
    _route(f"{CAMPAIGN}/gold-links", side_by_side.GoldLinksView, "gold-links"),
    # Blocks
    _route(f"{CORPUS}/documents-campaigns", block_campaigns.DocumentsCampaignsView, "documents-campaigns"),
    _route(f"{CAMPAIGN}/document-rules", block_campaigns.DocumentRulesView, "document-rules"),
    _route(f"{CAMPAIGN}/blocks", blocks.BlocksView, "blocks"),
    _route(f"{CAMPAIGN}/own-documents", blocks.OwnStretchesView, "own-documents"),
    _route(f"{CAMPAIGN}/own-documents/<int:pk>", blocks.OwnStretchView, "own-document"),
    _route(f"{CAMPAIGN}/own-documents/<int:pk>/suggestions", blocks.SuggestionsView, "suggestions"),
    _route(f"{CAMPAIGN}/document-cases", review.CasesView, "document-cases"),
    _route(f"{CAMPAIGN}/document-cases/<int:pk>", review.CaseView, "document-case"),
    _route(f"{CAMPAIGN}/block-rulings", review.BlockRulingsView, "block-rulings"),
    _route(f"{CAMPAIGN}/gold-documents", review.GoldStretchesView, "gold-documents"),
    _route(f"{CAMPAIGN}/gold-documents/<int:pk>", review.GoldStretchView, "gold-document"),
    # Training
    _route(f"{CAMPAIGN}/quality", training.QualityRulesView, "quality-rules"),
    _route(f"{CAMPAIGN}/training", training.OwnTrainingView, "own-training"),
    _route(f"{CAMPAIGN}/known-pairs", training.KnownPairsView, "known-pairs"),
    _route(f"{CAMPAIGN}/known-pairs/pick", training.PickKnownPairsView, "pick-known-pairs"),
    _route(f"{CAMPAIGN}/known-pairs/<int:known>", training.KnownPairView, "known-pair"),
    # Crowds
    _route(f"{CAMPAIGN}/crowd", crowds.CrowdView, "crowd"),
    _route(f"{CAMPAIGN}/crowd/participants", crowds.CrowdParticipantsView, "crowd-participants"),
    # Agreement
    _route(f"{CAMPAIGN}/agreement", agreement.AgreementView, "agreement"),
    _route("ratings", agreement.RatingsView, "ratings"),
    _route(f"{CAMPAIGN}/annotators", annotators.AnnotatorsView, "annotators"),
    _route(f"{CAMPAIGN}/annotators/<str:username>", annotators.AnnotatorView, "annotator"),
    _route(
        f"{CAMPAIGN}/annotators/<str:username>/training", annotators.TrainingDecisionView, "training-decision"
    ),
    _route(f"{CAMPAIGN}/compare/<str:other>", compare_campaigns.CompareCampaignsView, "compare-campaigns"),
    _route(f"{CAMPAIGN}/compare/<str:other>/pairs", compare_campaigns.DifferingPairsView, "differing-pairs"),
    # Ordering
    _route(f"{CAMPAIGN}/recall", recall.RecallView, "recall"),
    _route(f"{CAMPAIGN}/audits", recall.AuditsView, "audits"),
    _route(f"{CAMPAIGN}/audits/stop", recall.StopAuditView, "stop-audit"),
    _route(f"{CAMPAIGN}/audits/<int:audit>/pairs", recall.AuditPairsView, "audit-pairs"),
    _route(f"{CAMPAIGN}/rerank", recall.RerankView, "rerank"),
    _route(f"{CORPUS}/replays", replays.ReplaysView, "replays"),
    # Evaluations
    _route(f"{CORPUS}/alignments", evaluations.AlignmentsView, "alignments"),
    _route(f"{CORPUS}/sweeps", evaluations.SweepsView, "sweeps"),
    _route(f"{CORPUS}/slide-evaluations", evaluations.SlideEvaluationsView, "slide-evaluations"),
    _route(f"{CORPUS}/clusterings", evaluations.ClusteringsView, "clusterings"),
    _route(f"{CORPUS}/evaluations", evaluations.EvaluationsView, "evaluations"),
    _route("evaluations/<int:evaluation>", evaluations.EvaluationView, "evaluation"),
    _route("evaluations/<int:evaluation>/suggest", evaluations.EvaluationSuggestionsView, "suggest-links"),
    _route(
        "evaluations/<int:evaluation>/tables/<str:table>", evaluations.EvaluationTableView, "evaluation-table"
    ),
    _route(f"{CAMPAIGN}/predictions/scores", predictions.ModelScoresView, "prediction-scores"),
    _route(f"{CAMPAIGN}/predictions/remove", predictions.RemovePredictionsView, "remove-predictions"),
    # Models
    _route("endpoints", model_runs.ChatAddressesView, "endpoints"),
    _route("endpoints/remove", model_runs.RemoveChatAddressView, "remove-endpoint"),
    _route(f"{CAMPAIGN}/models", model_runs.ModelRunsView, "model-runs"),
    _route(f"{CAMPAIGN}/models/suggest", model_runs.ModelSuggestionsView, "model-suggestions"),
    # Exports
    _route(f"{CORPUS}/export", exports.ExportView, "export"),
    _route(f"{CORPUS}/tables/<str:table>", exports.TableRowsView, "table-rows"),
    _route(f"{CORPUS}/releases", releases.ReleasesView, "releases"),
    _route(f"{CORPUS}/releases/<int:number>", releases.ReleaseView, "release"),
    _route(f"{CORPUS}/releases/<int:number>/diff/<int:other>", releases.ReleaseDiffView, "release-diff"),
    # Jobs
    _route("jobs/<int:job>", jobs.JobView, "job"),
    _route("jobs/<int:job>/cancel", jobs.CancelJobView, "cancel-job"),
    _route("jobs/<int:job>/retry", jobs.RetryJobView, "retry-job"),
    # Server
    _route("backup", backups.BackupView, "backup"),
    _route("restore", backups.RestoreView, "restore"),
    _route("verify", verification.VerifyView, "verify"),
    # Schema
    path("schema", schema.schema, name="schema"),
]
