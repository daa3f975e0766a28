from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("arena", "0033_fill_side_entries")]

    operations = [
        migrations.RemoveIndex("job", "arena_job_priorit_98aae2_idx"),
        migrations.RenameField("job", "turn", "queue_position"),
        migrations.RenameField("job", "faults", "fault_count"),
        migrations.RenameField("match", "seconds", "duration_seconds"),
        migrations.RenameField("tournament", "revealed", "revealed_round_count"),
        migrations.RenameField("worker", "problem", "setup_hint"),
        migrations.AddIndex(
            "job", models.Index(fields=["priority", "queue_position", "id"], name="arena_job_priorit_331441_idx")
        ),
    ]
