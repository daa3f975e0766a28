"""Copy detection's stored results. All can be computed again, except the hashes that remain after a purge."""

from django.db import models
from django.urls import reverse

from maklum_arena.models.assignments import Assignment, Submission


class SubmissionDigest(models.Model):
    """What is compared of a counted submission. `similarity.digests` reads and writes the binary fields."""

    class Error(models.TextChoices):
        NO_SOURCE = "no-source"
        LEXER = "lexer"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="digests")
    submission = models.OneToOneField(Submission, models.CASCADE, null=True, related_name="digest")
    """None after a purge, which retains only `language` and `hashes`."""
    fingerprint_version = models.PositiveSmallIntegerField()
    language = models.CharField(max_length=20)
    error = models.CharField(max_length=10, choices=Error, blank=True)
    is_truncated = models.BooleanField(default=False)
    match_ids = models.JSONField(default=list)
    """The graded matches from which `choices` was collected."""
    is_trivial_strategy = models.BooleanField(default=False)
    hashes = models.BinaryField(default=b"")
    choices = models.BinaryField(default=b"")
    locations = models.BinaryField(default=b"")
    files = models.BinaryField(default=b"")
    """A copy of the compared text, so that a page never unpacks an upload."""

    def __str__(self) -> str:
        return f"digest {self.pk}"


class SimilarityReport(models.Model):
    assignment = models.OneToOneField(Assignment, models.CASCADE, primary_key=True, related_name="similarity_report")
    revision = models.CharField(max_length=100, blank=True)
    """The assignment's state when the last finished refresh started: see `similarity.revisions`."""
    inputs_hash = models.CharField(max_length=64, blank=True)
    """Of everything that the pairs depend on, so that an unrelated change repeats no comparison."""
    started_at = models.DateTimeField(null=True)
    """Set while a refresh runs, and after one that failed."""
    computed_at = models.DateTimeField(null=True)
    read_count = models.PositiveIntegerField(default=0)
    """The progress of a refresh, up to `submission_count`."""
    submission_count = models.PositiveIntegerField(default=0)
    earlier_count = models.PositiveIntegerField(default=0)
    """The submissions of earlier terms that were compared."""
    mostly_common_count = models.PositiveIntegerField(default=0)
    skipped_ids = models.JSONField(default=list)
    """The submissions whose code could not be compared."""
    truncated_ids = models.JSONField(default=list)
    pair_count = models.PositiveIntegerField(default=0)
    """Can exceed the number of stored pairs."""

    def __str__(self) -> str:
        return f"similarity report {self.pk}"


class SimilarPair(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="similar_pairs", db_index=False)
    rank = models.PositiveIntegerField()
    first = models.ForeignKey(SubmissionDigest, models.CASCADE, related_name="+")
    second = models.ForeignKey(SubmissionDigest, models.CASCADE, related_name="+")
    """Of this assignment or of an earlier term."""
    score = models.FloatField(null=True)
    """None if the code is not comparable, as in two languages."""
    shared_count = models.PositiveIntegerField()
    equal_choice_count = models.PositiveIntegerField()
    position_count = models.PositiveIntegerField()
    shared_hashes = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "rank"], name="unique_similar_pair_rank")]

    def __str__(self) -> str:
        return f"similar pair {self.rank}"

    def get_absolute_url(self) -> str:
        """It survives a refresh, which replaces the rows."""
        return reverse("similar-pair", args=[self.assignment_id, self.first_id, self.second_id])

    @property
    def agreement(self) -> float | None:
        return self.equal_choice_count / self.position_count if self.position_count else None
