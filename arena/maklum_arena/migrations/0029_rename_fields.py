from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("arena", "0028_failure_codes")]

    operations = [
        migrations.RenameField("auditevent", "seen_from", "visible_from_round"),
        migrations.RenameField("entry", "out_in", "disqualified_in"),
        migrations.RenameField("ladder", "changes", "revision"),
        migrations.RenameField("ladder", "fitted_changes", "fitted_revision"),
        migrations.RenameField("ladder", "resting_changes", "idle_revision"),
        migrations.RenameField("table", "awaits", "pending_match"),
        migrations.RenameField("tournament", "changes", "revision"),
    ]
