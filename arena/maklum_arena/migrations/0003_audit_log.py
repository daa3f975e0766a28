import django.core.serializers.json
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("arena", "0002_cache")]

    operations = [
        migrations.RenameModel("AuditNote", "AuditEvent"),
        migrations.AlterModelOptions(
            name="auditevent",
            options={"verbose_name": "audit event", "verbose_name_plural": "audit log"},
        ),
        migrations.AddField(
            model_name="auditevent",
            name="affected_user",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="auditevent",
            name="changes",
            field=models.JSONField(
                default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder, verbose_name="changes"
            ),
        ),
        migrations.AddField(
            model_name="auditevent",
            name="target",
            field=models.CharField(default="", max_length=50, verbose_name="target"),
            preserve_default=False,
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
                    ("ban", "Banned"),
                    ("unban", "Ban lifted"),
                    ("password-link", "Password link issued"),
                    ("choose", "Version chosen"),
                    ("retire", "Taken off the ladders"),
                    ("retry", "Trial repeated"),
                    ("void", "Match voided"),
                ],
                max_length=20,
                verbose_name="action",
            ),
        ),
        migrations.AlterField(
            model_name="auditevent",
            name="actor",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="actor",
            ),
        ),
        migrations.AlterField(
            model_name="auditevent",
            name="at",
            field=models.DateTimeField(auto_now_add=True, verbose_name="time"),
        ),
        migrations.AlterField(
            model_name="auditevent",
            name="reason",
            field=models.CharField(blank=True, max_length=300, verbose_name="reason"),
        ),
        migrations.AlterField(
            model_name="auditevent",
            name="seen_from",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="auditevent",
            name="tournament",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="audit", to="arena.tournament"
            ),
        ),
    ]
