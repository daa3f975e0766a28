"""The models of all features."""

from maklum_arena.models.accounts import Invitation, SiteSettings, Token, User, UsernameReservation
from maklum_arena.models.assignments import Assignment, Check, Extension, GradeOverride, Result, StarterCode, Submission
from maklum_arena.models.audit import AuditEvent
from maklum_arena.models.bot_visits import BotVisit
from maklum_arena.models.bots import Bot, Version
from maklum_arena.models.corrections import Correction
from maklum_arena.models.courses import Course, Membership, Team
from maklum_arena.models.editor import Draft, Run
from maklum_arena.models.entries import Entry
from maklum_arena.models.files import PendingErasure
from maklum_arena.models.form_submissions import FormSubmission
from maklum_arena.models.jobs import BrokerMessage, Job, Worker
from maklum_arena.models.ladders import Ladder, Pairing, Rating, RatingPoint
from maklum_arena.models.matches import Comparison, Match, Side, StreamCounter
from maklum_arena.models.presentations import Presentation
from maklum_arena.models.rate_limits import RateCounter
from maklum_arena.models.records import Analysis, MatchRecord, SideLog
from maklum_arena.models.selection import SelectionEvent, Suspension, Trial, Upload
from maklum_arena.models.similarity import SimilarityReport, SimilarPair, SubmissionDigest
from maklum_arena.models.team_codes import TeamCode
from maklum_arena.models.tournaments import StoredStandings, Table, TableExtension, Tournament
from maklum_arena.models.trial_costs import TrialCost

__all__ = [
    "Analysis",
    "Assignment",
    "AuditEvent",
    "Bot",
    "BotVisit",
    "BrokerMessage",
    "Check",
    "Comparison",
    "Correction",
    "Course",
    "Draft",
    "Entry",
    "Extension",
    "FormSubmission",
    "GradeOverride",
    "Invitation",
    "Job",
    "Ladder",
    "Match",
    "MatchRecord",
    "Membership",
    "Pairing",
    "PendingErasure",
    "Presentation",
    "RateCounter",
    "Rating",
    "RatingPoint",
    "Result",
    "Run",
    "SelectionEvent",
    "Side",
    "SideLog",
    "SimilarPair",
    "SimilarityReport",
    "SiteSettings",
    "StarterCode",
    "StoredStandings",
    "StreamCounter",
    "Submission",
    "SubmissionDigest",
    "Suspension",
    "Table",
    "TableExtension",
    "Team",
    "TeamCode",
    "Token",
    "Tournament",
    "Trial",
    "TrialCost",
    "Upload",
    "User",
    "UsernameReservation",
    "Version",
    "Worker",
]
