"""The API's routes, which stand under /api/v1/."""

from django.urls import path

from annotation.api import jobs, runs, schema, task_types, training
from annotation.api.accounts import accounts, people
from annotation.api.agreement import agreement, annotators, compare_campaigns
from annotation.api.campaigns import campaigns, feeding, guidelines
from annotation.api.corpora import corpora, documents, segment_edits
from annotation.api.evaluations import evaluations, predictions
from annotation.api.exports import exports, releases
from annotation.api.importing import uploads
from annotation.api.labelling import adjudication, context, history, judgments, side_by_side
from annotation.api.ordering import recall, replays
from annotation.api.server import backups, verification

CORPUS, CAMPAIGN = "corpora/<str:name>", "campaigns/<str:name>"

urlpatterns = [
    # Accounts
    path("me", accounts.MeView.as_view(), name="me"),
    path("me/password", accounts.PasswordView.as_view(), name="password"),
    path("me/tokens", accounts.TokensView.as_view(), name="tokens"),
    path("me/tokens/<int:token>", accounts.TokenView.as_view(), name="token"),
    path("users", accounts.AccountsView.as_view(), name="accounts"),
    path("users/<str:username>", accounts.AccountView.as_view(), name="account"),
    path(
        "users/<str:username>/password-link", accounts.AccountPasswordView.as_view(), name="account-password"
    ),
    path("users/<str:username>/tokens", accounts.AccountTokensView.as_view(), name="account-tokens"),
    path("log", accounts.ServerLogView.as_view(), name="server-log"),
    path(f"{CORPUS}/people", people.MembersView.as_view(), name="members"),
    path(f"{CORPUS}/people/<str:username>", people.MemberView.as_view(), name="member"),
    path(
        f"{CORPUS}/people/<str:username>/password-link",
        people.MemberPasswordView.as_view(),
        name="member-password",
    ),
    path(f"{CORPUS}/invitations", people.InvitationsView.as_view(), name="invitations"),
    path("invitations/<int:invitation>", people.InvitationView.as_view(), name="invitation"),
    path(f"{CORPUS}/log", people.LogView.as_view(), name="log"),
    # Corpora
    path("corpora", corpora.CorporaView.as_view(), name="corpora"),
    path(CORPUS, corpora.CorpusView.as_view(), name="corpus"),
    path(f"{CORPUS}/documents", documents.DocumentsView.as_view(), name="documents"),
    path(f"{CORPUS}/segments", documents.SegmentsView.as_view(), name="segments"),
    path("documents/<int:document>", documents.DocumentView.as_view(), name="document"),
    path(
        "documents/<int:document>/segments",
        documents.DocumentSegmentsView.as_view(),
        name="document-segments",
    ),
    path(f"{CORPUS}/segments/split", segment_edits.SplitSegmentView.as_view(), name="split-segment"),
    path(f"{CORPUS}/segments/merge", segment_edits.MergeSegmentsView.as_view(), name="merge-segments"),
    path(f"{CORPUS}/segments/exclude", segment_edits.ExcludeSegmentsView.as_view(), name="exclude-segments"),
    path(f"{CORPUS}/segments/restore", segment_edits.RestoreSegmentsView.as_view(), name="restore-segments"),
    path("documents/<int:document>/cut", segment_edits.CutDocumentView.as_view(), name="cut-document"),
    path(
        "documents/<int:document>/remove", segment_edits.RemoveDocumentView.as_view(), name="remove-document"
    ),
    path(
        "documents/<int:document>/restore",
        segment_edits.RestoreDocumentView.as_view(),
        name="restore-document",
    ),
    # Importing
    path(f"{CORPUS}/imports", uploads.ImportsView.as_view(), name="imports"),
    path("imports/<int:batch>", uploads.ImportView.as_view(), name="import"),
    path("imports/<int:batch>/files", uploads.ImportFilesView.as_view(), name="import-files"),
    path("imports/<int:batch>/files/<int:file>", uploads.ImportFileView.as_view(), name="import-file"),
    path("imports/<int:batch>/preview", uploads.PreviewImportView.as_view(), name="preview-import"),
    path("imports/<int:batch>/store", uploads.StoreImportView.as_view(), name="store-import"),
    path(f"{CAMPAIGN}/predictions", uploads.PredictionsView.as_view(), name="predictions"),
    # Runs
    path(f"{CORPUS}/runs", runs.RunsView.as_view(), name="runs"),
    path("runs/<int:run>", runs.RunView.as_view(), name="run"),
    path("runs/<int:run>/confirm", runs.ConfirmRunView.as_view(), name="confirm-run"),
    # Task types
    path(f"{CORPUS}/sources-campaigns", task_types.SourcesCampaignsView.as_view(), name="sources-campaigns"),
    path(f"{CORPUS}/topics-campaigns", task_types.TopicsCampaignsView.as_view(), name="topics-campaigns"),
    path(f"{CAMPAIGN}/topics", task_types.TopicsView.as_view(), name="topics"),
    path(f"{CAMPAIGN}/questions/<int:pair>", task_types.QuestionView.as_view(), name="question"),
    path(f"{CAMPAIGN}/sources", task_types.OfferedSourcesView.as_view(), name="offered-sources"),
    # Campaigns
    path(f"{CORPUS}/campaigns", campaigns.CampaignsView.as_view(), name="campaigns"),
    path(CAMPAIGN, campaigns.CampaignView.as_view(), name="campaign"),
    path(f"{CAMPAIGN}/progress", campaigns.ProgressView.as_view(), name="progress"),
    path(f"{CAMPAIGN}/feed", feeding.FeedView.as_view(), name="feed"),
    path(f"{CAMPAIGN}/guidelines", guidelines.GuidelinesView.as_view(), name="guidelines"),
    path(
        f"{CAMPAIGN}/guidelines/versions",
        guidelines.GuidelinesVersionsView.as_view(),
        name="guidelines-versions",
    ),
    # Labelling
    path(f"{CAMPAIGN}/adjudications", adjudication.AdjudicationsView.as_view(), name="adjudications"),
    path(f"{CAMPAIGN}/pairs/<int:pk>/context", context.PairContextView.as_view(), name="pair-context"),
    path(f"{CAMPAIGN}/history", history.HistoryView.as_view(), name="history"),
    path(f"{CAMPAIGN}/claim", judgments.ClaimView.as_view(), name="claim"),
    path(f"{CAMPAIGN}/give-back", judgments.ReleaseHeldView.as_view(), name="give-back"),
    path(f"{CAMPAIGN}/judgments", judgments.JudgmentsView.as_view(), name="judgments"),
    path(f"{CAMPAIGN}/links", side_by_side.LinksView.as_view(), name="links"),
    path(f"{CAMPAIGN}/gold-links", side_by_side.GoldLinksView.as_view(), name="gold-links"),
    # Training
    path(f"{CAMPAIGN}/quality", training.QualityRulesView.as_view(), name="quality-rules"),
    path(f"{CAMPAIGN}/training", training.OwnTrainingView.as_view(), name="own-training"),
    path(f"{CAMPAIGN}/known-pairs", training.KnownPairsView.as_view(), name="known-pairs"),
    path(f"{CAMPAIGN}/known-pairs/pick", training.PickKnownPairsView.as_view(), name="pick-known-pairs"),
    path(f"{CAMPAIGN}/known-pairs/<int:known>", training.KnownPairView.as_view(), name="known-pair"),
    # Agreement
    path(f"{CAMPAIGN}/agreement", agreement.AgreementView.as_view(), name="agreement"),
    path("ratings", agreement.RatingsView.as_view(), name="ratings"),
    path(f"{CAMPAIGN}/annotators", annotators.AnnotatorsView.as_view(), name="annotators"),
    path(f"{CAMPAIGN}/annotators/<str:username>", annotators.AnnotatorView.as_view(), name="annotator"),
    path(
        f"{CAMPAIGN}/annotators/<str:username>/training",
        annotators.TrainingDecisionView.as_view(),
        name="training-decision",
    ),
    path(
        f"{CAMPAIGN}/compare/<str:other>",
        compare_campaigns.CompareCampaignsView.as_view(),
        name="compare-campaigns",
    ),
    path(
        f"{CAMPAIGN}/compare/<str:other>/pairs",
        compare_campaigns.DifferingPairsView.as_view(),
        name="differing-pairs",
    ),
    # Ordering
    path(f"{CAMPAIGN}/recall", recall.RecallView.as_view(), name="recall"),
    path(f"{CAMPAIGN}/audits", recall.AuditsView.as_view(), name="audits"),
    path(f"{CAMPAIGN}/audits/stop", recall.StopAuditView.as_view(), name="stop-audit"),
    path(f"{CAMPAIGN}/audits/<int:audit>/pairs", recall.AuditPairsView.as_view(), name="audit-pairs"),
    path(f"{CAMPAIGN}/rerank", recall.RerankView.as_view(), name="rerank"),
    path(f"{CORPUS}/replays", replays.ReplaysView.as_view(), name="replays"),
    # Evaluations
    path(f"{CORPUS}/alignments", evaluations.AlignmentsView.as_view(), name="alignments"),
    path(f"{CORPUS}/sweeps", evaluations.SweepsView.as_view(), name="sweeps"),
    path(f"{CORPUS}/slide-evaluations", evaluations.SlideEvaluationsView.as_view(), name="slide-evaluations"),
    path(f"{CORPUS}/clusterings", evaluations.ClusteringsView.as_view(), name="clusterings"),
    path(f"{CORPUS}/evaluations", evaluations.EvaluationsView.as_view(), name="evaluations"),
    path("evaluations/<int:evaluation>", evaluations.EvaluationView.as_view(), name="evaluation"),
    path(
        "evaluations/<int:evaluation>/tables/<str:table>",
        evaluations.EvaluationTableView.as_view(),
        name="evaluation-table",
    ),
    path(f"{CAMPAIGN}/predictions/scores", predictions.ModelScoresView.as_view(), name="prediction-scores"),
    path(
        f"{CAMPAIGN}/predictions/remove",
        predictions.RemovePredictionsView.as_view(),
        name="remove-predictions",
    ),
    # Exports
    path(f"{CORPUS}/export", exports.ExportView.as_view(), name="export"),
    path(f"{CORPUS}/tables/<str:table>", exports.TableRowsView.as_view(), name="table-rows"),
    path(f"{CORPUS}/releases", releases.ReleasesView.as_view(), name="releases"),
    path(f"{CORPUS}/releases/<int:number>", releases.ReleaseView.as_view(), name="release"),
    path(
        f"{CORPUS}/releases/<int:number>/diff/<int:other>",
        releases.ReleaseDiffView.as_view(),
        name="release-diff",
    ),
    # Jobs
    path("jobs/<int:job>", jobs.JobView.as_view(), name="job"),
    path("jobs/<int:job>/cancel", jobs.CancelJobView.as_view(), name="cancel-job"),
    path("jobs/<int:job>/retry", jobs.RetryJobView.as_view(), name="retry-job"),
    # Server
    path("backup", backups.BackupView.as_view(), name="backup"),
    path("restore", backups.RestoreView.as_view(), name="restore"),
    path("verify", verification.VerifyView.as_view(), name="verify"),
    # Schema
    path("schema", schema.schema, name="schema"),
]
