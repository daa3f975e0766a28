import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import maklum_arena.models.assignments
import maklum_arena.models.courses
import maklum_arena.models.editor
import maklum_arena.models.fields
import maklum_engine.terms
import maklum_engine.tournament.commitment


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0034_rename_job_and_match_fields"),
    ]

    operations = [
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "rules",
                    models.CharField(
                        default="maklum",
                        max_length=150,
                        validators=[maklum_arena.models.fields.validate_rules],
                        verbose_name="ruleset",
                    ),
                ),
                (
                    "clock",
                    models.CharField(
                        default="1+0.02",
                        max_length=30,
                        validators=[maklum_arena.models.fields.validate_clock],
                        verbose_name="clock",
                    ),
                ),
                ("name", models.CharField(max_length=80, verbose_name="name")),
                ("description", models.TextField(blank=True, max_length=20000, verbose_name="description")),
                ("deadline", models.DateTimeField(verbose_name="deadline")),
                (
                    "pairs",
                    models.PositiveIntegerField(
                        default=20,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(200),
                        ],
                        verbose_name="pairs",
                    ),
                ),
                (
                    "max_late_days",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[django.core.validators.MaxValueValidator(30)],
                        verbose_name="late days accepted",
                    ),
                ),
                (
                    "late_penalty_percent",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="penalty for each late day, in percent",
                    ),
                ),
                ("rank_points", models.JSONField(blank=True, default=list, verbose_name="points for each place")),
                ("seed", models.BigIntegerField(default=maklum_engine.terms.generate_seed, editable=False)),
                ("practice_seed", models.BigIntegerField(default=maklum_engine.terms.generate_seed, editable=False)),
                ("released_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="BotVisit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("read_cursor", models.JSONField(default=dict)),
                ("shown_cursor", models.JSONField(default=dict)),
                ("shown_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Check",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("min_score", models.FloatField()),
                ("points", models.FloatField()),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Course",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(editable=False, unique=True)),
                ("name", models.CharField(max_length=80, verbose_name="name")),
                (
                    "time_zone",
                    models.CharField(
                        default="UTC",
                        max_length=64,
                        validators=[maklum_arena.models.fields.validate_time_zone],
                        verbose_name="time zone",
                    ),
                ),
                (
                    "max_team_size",
                    models.PositiveSmallIntegerField(
                        default=1,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                        verbose_name="largest team that students may form",
                    ),
                ),
                (
                    "teams_close_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="students may change teams until"),
                ),
                (
                    "free_late_days",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[django.core.validators.MaxValueValidator(365)],
                        verbose_name="free late days for each student",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("archived_at", models.DateTimeField(editable=False, null=True, verbose_name="archived")),
                ("purged_at", models.DateTimeField(editable=False, null=True, verbose_name="purged")),
            ],
            options={
                "verbose_name": "course",
                "verbose_name_plural": "courses",
            },
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=40)),
                ("language", models.CharField(max_length=20)),
                ("entry", models.CharField(max_length=255)),
                ("files", models.JSONField()),
                ("revision", models.PositiveIntegerField(default=1)),
                ("is_coursework", models.BooleanField(default=False)),
                ("backup_key", models.CharField(default=maklum_arena.models.editor.generate_backup_key, max_length=64)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Extension",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("section", models.CharField(blank=True, max_length=100, verbose_name="section")),
                ("deadline", models.DateTimeField(verbose_name="deadline")),
                ("reason", models.CharField(blank=True, max_length=300, verbose_name="reason")),
            ],
        ),
        migrations.CreateModel(
            name="GradeOverride",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("points", models.FloatField(verbose_name="points")),
                ("reason", models.CharField(max_length=300, verbose_name="reason")),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("instructor", "instructor"), ("assistant", "assistant"), ("student", "student")],
                        default="student",
                        max_length=10,
                        verbose_name="role",
                    ),
                ),
                ("student_id", models.CharField(blank=True, max_length=254, verbose_name="student id")),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email")),
                ("section", models.CharField(blank=True, max_length=100, verbose_name="section")),
                ("lms_fields", models.JSONField(blank=True, default=dict)),
                (
                    "nickname",
                    models.CharField(
                        default=maklum_arena.models.courses.generate_nickname, max_length=40, verbose_name="nickname"
                    ),
                ),
                ("dropped_at", models.DateTimeField(null=True)),
                (
                    "claim_code",
                    models.CharField(
                        default=maklum_arena.models.courses.generate_claim_code, max_length=12, unique=True
                    ),
                ),
                ("is_invitation_declined", models.BooleanField(db_default=False, default=False)),
                ("was_claimed_by_email", models.BooleanField(db_default=False, default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Presentation",
            fields=[
                (
                    "tournament",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="arena.tournament",
                    ),
                ),
                ("round", models.PositiveSmallIntegerField()),
                ("table", models.PositiveSmallIntegerField()),
                ("south", models.PositiveSmallIntegerField()),
                ("north", models.PositiveSmallIntegerField()),
                ("game_record", models.JSONField()),
                ("step_index", models.PositiveIntegerField(default=0)),
                ("speed", models.PositiveSmallIntegerField(default=1)),
                ("is_paused", models.BooleanField(default=False)),
                ("step_ends_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("score", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "rules",
                    models.CharField(
                        default="maklum",
                        max_length=150,
                        validators=[maklum_arena.models.fields.validate_rules],
                        verbose_name="ruleset",
                    ),
                ),
                (
                    "clock",
                    models.CharField(
                        default="1+0.02",
                        max_length=30,
                        validators=[maklum_arena.models.fields.validate_clock],
                        verbose_name="clock",
                    ),
                ),
                ("files", models.JSONField()),
                ("starts", models.CharField(max_length=20)),
                ("seed", models.PositiveBigIntegerField()),
                ("position", models.JSONField(null=True)),
                ("result", models.BinaryField(null=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SimilarPair",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rank", models.PositiveIntegerField()),
                ("score", models.FloatField(null=True)),
                ("shared_count", models.PositiveIntegerField()),
                ("equal_choice_count", models.PositiveIntegerField()),
                ("position_count", models.PositiveIntegerField()),
                ("shared_hashes", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("submitted_at", models.DateTimeField()),
                (
                    "receipt_code",
                    models.CharField(default=maklum_arena.models.assignments.generate_receipt_code, max_length=16),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("blocked", "Blocked"),
                        ],
                        db_index=True,
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("failure", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="SubmissionDigest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint_version", models.PositiveSmallIntegerField()),
                ("language", models.CharField(max_length=20)),
                (
                    "error",
                    models.CharField(
                        blank=True, choices=[("no-source", "No Source"), ("lexer", "Lexer")], max_length=10
                    ),
                ),
                ("is_truncated", models.BooleanField(default=False)),
                ("match_ids", models.JSONField(default=list)),
                ("is_trivial_strategy", models.BooleanField(default=False)),
                ("hashes", models.BinaryField(default=b"")),
                ("choices", models.BinaryField(default=b"")),
                ("locations", models.BinaryField(default=b"")),
                ("files", models.BinaryField(default=b"")),
            ],
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=40, verbose_name="name")),
            ],
        ),
        migrations.CreateModel(
            name="TrialCost",
            fields=[
                ("language", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("seconds", models.FloatField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="bot",
            name="one_name_an_owner",
        ),
        migrations.RemoveField(
            model_name="tournament",
            name="revision",
        ),
        migrations.AddField(
            model_name="bot",
            name="is_hidden",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="bot",
            name="owner_alias",
            field=models.CharField(blank=True, db_default="", editable=False, max_length=40),
        ),
        migrations.AddField(
            model_name="sitesettings",
            name="login_required",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Also for the API. Close sign-up too, or anyone can create a login.",
                verbose_name="require a login for every page",
            ),
        ),
        migrations.AddField(
            model_name="tournament",
            name="hash_salt",
            field=models.CharField(
                default=maklum_engine.tournament.commitment.generate_seed, editable=False, max_length=64
            ),
        ),
        migrations.AddField(
            model_name="tournament",
            name="swiss_window",
            field=models.PositiveSmallIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="can_create_courses",
            field=models.BooleanField(db_default=False, default=False, verbose_name="may create courses"),
        ),
        migrations.AddField(
            model_name="worker",
            name="architecture",
            field=models.CharField(blank=True, db_default="", default="", max_length=20),
        ),
        migrations.AlterField(
            model_name="auditevent",
            name="action",
            field=models.CharField(
                choices=[
                    ("create", "Created"),
                    ("edit", "Edited"),
                    ("delete", "Deleted"),
                    ("add", "Entry added"),
                    ("admit", "Late entry admitted"),
                    ("remove", "Entry removed"),
                    ("withdraw", "Entry withdrawn"),
                    ("reinstate", "Reinstated"),
                    ("extend", "Times changed"),
                    ("start", "Started"),
                    ("no-start", "Not started: too few entrants"),
                    ("pause", "Paused"),
                    ("resume", "Resumed"),
                    ("cancel", "Cancelled"),
                    ("disqualify", "Disqualified"),
                    ("unplayable", "Taken out: it cannot play"),
                    ("replay", "Played again"),
                    ("hide", "Results hidden"),
                    ("reveal", "Results revealed"),
                    ("present", "Deciding game shown"),
                    ("ban", "Banned"),
                    ("unban", "Ban lifted"),
                    ("password-link", "Password link issued"),
                    ("choose", "Version chosen"),
                    ("retire", "Taken off the ladders"),
                    ("retry", "Trial repeated"),
                    ("void", "Match voided"),
                    ("archive", "Archived"),
                    ("purge", "Personal data purged"),
                    ("import", "Roster imported"),
                    ("drop", "Dropped"),
                    ("claim", "Account linked"),
                    ("regrade", "Regraded"),
                    ("override", "Grade overridden"),
                    ("release", "Grades released"),
                ],
                max_length=20,
                verbose_name="action",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (0, "Trial games"),
                    (1, "Tournaments"),
                    (2, "Challenges and private tests"),
                    (3, "Editor runs"),
                    (4, "First ladder matches"),
                    (5, "Analyses"),
                    (6, "Ladder matches"),
                ]
            ),
        ),
        migrations.AlterField(
            model_name="match",
            name="audience",
            field=models.CharField(
                choices=[
                    ("public", "everyone"),
                    ("requester", "its requester and staff"),
                    ("staff", "staff"),
                    ("course", "the course's members"),
                    ("submitters", "the submission's authors and staff"),
                ],
                default="public",
                max_length=10,
                verbose_name="visible to",
            ),
        ),
        migrations.AlterField(
            model_name="match",
            name="kind",
            field=models.CharField(
                choices=[
                    ("trial", "trial"),
                    ("ladder", "ladder"),
                    ("challenge", "challenge"),
                    ("comparison", "private test"),
                    ("tournament", "tournament"),
                    ("graded", "graded"),
                    ("practice", "practice"),
                ],
                max_length=10,
                verbose_name="kind",
            ),
        ),
        migrations.AlterField(
            model_name="pairing",
            name="second",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="arena.version"
            ),
        ),
        migrations.AddIndex(
            model_name="pairing",
            index=models.Index(fields=["first", "ladder", "id"], name="arena_pairi_first_i_8f7637_idx"),
        ),
        migrations.AddIndex(
            model_name="pairing",
            index=models.Index(fields=["second", "ladder", "id"], name="arena_pairi_second__6a042a_idx"),
        ),
        migrations.CreateModel(
            name="SimilarityReport",
            fields=[
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="similarity_report",
                        serialize=False,
                        to="arena.assignment",
                    ),
                ),
                ("revision", models.CharField(blank=True, max_length=100)),
                ("inputs_hash", models.CharField(blank=True, max_length=64)),
                ("started_at", models.DateTimeField(null=True)),
                ("computed_at", models.DateTimeField(null=True)),
                ("read_count", models.PositiveIntegerField(default=0)),
                ("submission_count", models.PositiveIntegerField(default=0)),
                ("earlier_count", models.PositiveIntegerField(default=0)),
                ("mostly_common_count", models.PositiveIntegerField(default=0)),
                ("skipped_ids", models.JSONField(default=list)),
                ("truncated_ids", models.JSONField(default=list)),
                ("pair_count", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="StarterCode",
            fields=[
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="starter_code",
                        serialize=False,
                        to="arena.assignment",
                    ),
                ),
                ("filename", models.CharField(max_length=255)),
                ("content", models.BinaryField()),
                ("manifest", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="tournament",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="arena.tournament",
                verbose_name="tournament",
            ),
        ),
        migrations.AddField(
            model_name="botvisit",
            name="bot",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.bot"),
        ),
        migrations.AddField(
            model_name="botvisit",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="bot_visits",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="check",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="arena.assignment"
            ),
        ),
        migrations.AddField(
            model_name="check",
            name="opponent",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="checks", to="arena.version"
            ),
        ),
        migrations.AddField(
            model_name="course",
            name="previous_term",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="next_terms",
                to="arena.course",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="course",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="arena.course"
            ),
        ),
        migrations.AddField(
            model_name="auditevent",
            name="course",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="audit_events", to="arena.course"
            ),
        ),
        migrations.AddField(
            model_name="bot",
            name="course",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="bots",
                to="arena.course",
            ),
        ),
        migrations.AddField(
            model_name="ladder",
            name="course",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="ladders",
                to="arena.course",
            ),
        ),
        migrations.AddField(
            model_name="match",
            name="course",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="arena.course",
            ),
        ),
        migrations.AddField(
            model_name="side",
            name="course",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="arena.course",
            ),
        ),
        migrations.AddField(
            model_name="tournament",
            name="course",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="tournaments",
                to="arena.course",
            ),
        ),
        migrations.AddIndex(
            model_name="side",
            index=models.Index(
                condition=models.Q(("forfeits__gt", 0)), fields=["bot", "match"], name="forfeits_by_bot"
            ),
        ),
        migrations.AddIndex(
            model_name="side",
            index=models.Index(condition=models.Q(("course", None)), fields=["bot", "match"], name="site_sides_by_bot"),
        ),
        migrations.AddIndex(
            model_name="side",
            index=models.Index(
                condition=models.Q(("course", None)), fields=["version", "match"], name="site_sides_by_version"
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="assignment",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="arena.assignment"
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="course",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="arena.course"
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="drafts", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="extension",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="extensions", to="arena.assignment"
            ),
        ),
        migrations.AddField(
            model_name="gradeoverride",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="overrides",
                to="arena.assignment",
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="course",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memberships",
                to="arena.course",
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="invited_user",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="course_invitations",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="memberships",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="gradeoverride",
            name="membership",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="overrides", to="arena.membership"
            ),
        ),
        migrations.AddField(
            model_name="extension",
            name="membership",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="extensions", to="arena.membership"
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="members",
            field=models.ManyToManyField(editable=False, related_name="entries", to="arena.membership"),
        ),
        migrations.AddField(
            model_name="presentation",
            name="match",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.match"),
        ),
        migrations.AddField(
            model_name="result",
            name="match",
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.match"),
        ),
        migrations.AddField(
            model_name="result",
            name="opponent",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="arena.version"),
        ),
        migrations.AddField(
            model_name="result",
            name="practice_match",
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.match"),
        ),
        migrations.AddField(
            model_name="run",
            name="opponent",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.version"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="run",
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, to="arena.run"),
        ),
        migrations.AddField(
            model_name="similarpair",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="similar_pairs",
                to="arena.assignment",
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="arena.assignment"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="members",
            field=models.ManyToManyField(related_name="submissions", to="arena.membership"),
        ),
        migrations.AddField(
            model_name="submission",
            name="submitter",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="arena.membership"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="submissions", to="arena.version"
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="submission",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="results",
                to="arena.submission",
            ),
        ),
        migrations.AddField(
            model_name="match",
            name="submission",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="matches",
                to="arena.submission",
            ),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["course", "status", "id"], name="arena_match_course__2100a5_idx"),
        ),
        migrations.AddConstraint(
            model_name="match",
            constraint=models.CheckConstraint(
                condition=models.Q(("course", None), models.Q(("audience", "public"), _negated=True), _connector="OR"),
                name="course_match_is_not_public",
            ),
        ),
        migrations.AddField(
            model_name="submissiondigest",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="digests", to="arena.assignment"
            ),
        ),
        migrations.AddField(
            model_name="submissiondigest",
            name="submission",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="digest", to="arena.submission"
            ),
        ),
        migrations.AddField(
            model_name="similarpair",
            name="first",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.submissiondigest"
            ),
        ),
        migrations.AddField(
            model_name="similarpair",
            name="second",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena.submissiondigest"
            ),
        ),
        migrations.CreateModel(
            name="TeamCode",
            fields=[
                (
                    "team",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="code",
                        serialize=False,
                        to="arena.team",
                    ),
                ),
                ("value", models.CharField(max_length=16, unique=True)),
            ],
        ),
        migrations.AddField(
            model_name="team",
            name="course",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="teams", to="arena.course"
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="team",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="members",
                to="arena.team",
            ),
        ),
        migrations.AddField(
            model_name="bot",
            name="team",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="bots",
                to="arena.team",
            ),
        ),
        migrations.AddConstraint(
            model_name="bot",
            constraint=models.UniqueConstraint(
                models.F("owner"),
                django.db.models.functions.text.Lower("name"),
                condition=models.Q(("course", None), ("deleted_at", None)),
                name="unique_public_bot_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="bot",
            constraint=models.UniqueConstraint(
                models.F("owner"),
                models.F("course"),
                django.db.models.functions.text.Lower("name"),
                condition=models.Q(("deleted_at", None), ("team", None)),
                name="unique_course_bot_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="bot",
            constraint=models.UniqueConstraint(
                models.F("team"),
                django.db.models.functions.text.Lower("name"),
                condition=models.Q(("deleted_at", None)),
                name="unique_team_bot_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="botvisit",
            constraint=models.UniqueConstraint(fields=("user", "bot"), name="unique_visit_per_user_and_bot"),
        ),
        migrations.AddConstraint(
            model_name="gradeoverride",
            constraint=models.UniqueConstraint(fields=("assignment", "membership"), name="unique_override_per_student"),
        ),
        migrations.AddConstraint(
            model_name="extension",
            constraint=models.UniqueConstraint(
                fields=("assignment", "membership"), name="unique_extension_per_student"
            ),
        ),
        migrations.AddConstraint(
            model_name="extension",
            constraint=models.UniqueConstraint(
                condition=models.Q(("membership", None)),
                fields=("assignment", "section"),
                name="unique_extension_per_section",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("submission", "opponent"), name="unique_result_per_opponent"),
        ),
        migrations.AddConstraint(
            model_name="similarpair",
            constraint=models.UniqueConstraint(fields=("assignment", "rank"), name="unique_similar_pair_rank"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("course", "user"), name="unique_membership_per_user"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(
                condition=models.Q(("student_id", ""), _negated=True),
                fields=("course", "student_id"),
                name="unique_student_id",
            ),
        ),
    ]
