"""Tables and constraints, a file per subject."""

from annotation.models.accounts import (
    AdminAction,
    Identity,
    Invitation,
    LoginFailure,
    Membership,
    Role,
    Token,
    User,
)
from annotation.models.agreement import AgreementReport
from annotation.models.blocks import BlockPart, BlockPost, Hint, Stretch
from annotation.models.campaigns import Batch, Campaign, Guidelines, Origin, Participant
from annotation.models.corpora import Corpus, Document, RetiredIds, Segment, SourceDocument, StagedImport
from annotation.models.crowds import Crowd, CrowdMember
from annotation.models.evaluations import Evaluation, EvaluationFile, Prediction
from annotation.models.exports import Pseudonym, Release, ReleaseChunk
from annotation.models.gold import PairEvent, PairUnblinding, Tally, Unblinding
from annotation.models.importing import Import, ImportFile, UploadPiece, WaitingLabels
from annotation.models.jobs import Job, Worker
from annotation.models.labelling import Adjudication, AnswerSegment, Assignment, Judgment, Pair
from annotation.models.model_runs import ChatEndpoint, ModelSetup
from annotation.models.ordering import Audit, AuditPair, Ranking, RecallReport, Replay
from annotation.models.originals import Original
from annotation.models.runs import CandidateList, CandidatePage, Run, RunPart, ScorePage
from annotation.models.schemes import Scheme
from annotation.models.training import KnownAnswer, TrainingRecord

__all__ = [
    "Adjudication",
    "AdminAction",
    "AgreementReport",
    "AnswerSegment",
    "Assignment",
    "Audit",
    "AuditPair",
    "Batch",
    "BlockPart",
    "BlockPost",
    "Campaign",
    "CandidateList",
    "CandidatePage",
    "ChatEndpoint",
    "Corpus",
    "Crowd",
    "CrowdMember",
    "Document",
    "Evaluation",
    "EvaluationFile",
    "Guidelines",
    "Hint",
    "Identity",
    "Import",
    "ImportFile",
    "Invitation",
    "Job",
    "Judgment",
    "KnownAnswer",
    "LoginFailure",
    "Membership",
    "ModelSetup",
    "Origin",
    "Original",
    "Pair",
    "PairEvent",
    "PairUnblinding",
    "Participant",
    "Prediction",
    "Pseudonym",
    "Ranking",
    "RecallReport",
    "Release",
    "ReleaseChunk",
    "Replay",
    "RetiredIds",
    "Role",
    "Run",
    "RunPart",
    "Scheme",
    "ScorePage",
    "Segment",
    "SourceDocument",
    "StagedImport",
    "Stretch",
    "Tally",
    "Token",
    "TrainingRecord",
    "Unblinding",
    "UploadPiece",
    "User",
    "WaitingLabels",
    "Worker",
]
