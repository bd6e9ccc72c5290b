"""Tables and constraints, a file per subject."""

from annotation.models.audits import Audit, AuditPair, Ranking, RecallReport, Replay
from annotation.models.campaigns import AgreementReport, Batch, Campaign, Guidelines, Origin, Participant
from annotation.models.corpora import Corpus, Document, Segment
from annotation.models.evaluations import Evaluation, EvaluationFile
from annotation.models.imports import Import, ImportFile, Prediction, RetiredIds, UncutDocument, UploadPiece
from annotation.models.jobs import Job, Worker
from annotation.models.labels import Adjudication, Assignment, Judgment, Pair, Tally
from annotation.models.people import AdminAction, Invitation, LoginFailure, Membership, Role, Token, User
from annotation.models.quality import KnownAnswer, Standing
from annotation.models.releases import Release, ReleaseChunk
from annotation.models.runs import CandidateList, CandidatePage, Run, RunPart

__all__ = [
    "Adjudication",
    "AdminAction",
    "AgreementReport",
    "Assignment",
    "Audit",
    "AuditPair",
    "Batch",
    "Campaign",
    "CandidateList",
    "CandidatePage",
    "Corpus",
    "Document",
    "Evaluation",
    "EvaluationFile",
    "Guidelines",
    "Import",
    "ImportFile",
    "Invitation",
    "Job",
    "Judgment",
    "KnownAnswer",
    "LoginFailure",
    "Membership",
    "Origin",
    "Pair",
    "Participant",
    "Prediction",
    "Ranking",
    "RecallReport",
    "Release",
    "ReleaseChunk",
    "Replay",
    "RetiredIds",
    "Role",
    "Run",
    "RunPart",
    "Segment",
    "Standing",
    "Tally",
    "Token",
    "UncutDocument",
    "UploadPiece",
    "User",
    "Worker",
]
