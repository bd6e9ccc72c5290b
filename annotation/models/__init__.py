"""Tables and constraints, a file per subject."""

from annotation.models import audits, evaluations, quality, releases
from annotation.models.campaigns import AgreementReport, Batch, Campaign, Guidelines, Origin, Participant
from annotation.models.corpora import Corpus, Document, Segment
from annotation.models.imports import Import, ImportFile, Prediction, RetiredIds, UncutDocument, UploadPiece
from annotation.models.jobs import Job, Worker
from annotation.models.labels import Adjudication, Assignment, Judgment, Pair, Tally
from annotation.models.people import AdminAction, Invitation, LoginFailure, Membership, Role, Token, User
from annotation.models.runs import CandidateList, CandidatePage, Run, RunPart

__all__ = [
    "Adjudication",
    "AdminAction",
    "AgreementReport",
    "Assignment",
    "Batch",
    "Campaign",
    "CandidateList",
    "CandidatePage",
    "Corpus",
    "Document",
    "Guidelines",
    "Import",
    "ImportFile",
    "Invitation",
    "Job",
    "Judgment",
    "LoginFailure",
    "Membership",
    "Origin",
    "Pair",
    "Participant",
    "Prediction",
    "RetiredIds",
    "Role",
    "Run",
    "RunPart",
    "Segment",
    "Tally",
    "Token",
    "UncutDocument",
    "UploadPiece",
    "User",
    "Worker",
    "audits",
    "evaluations",
    "quality",
    "releases",
]
