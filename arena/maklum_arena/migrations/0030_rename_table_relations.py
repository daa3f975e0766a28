import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0029_rename_fields"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="table",
            name="one_table_a_place",
        ),
        migrations.AlterField(
            model_name="table",
            name="pending_match",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="pending_table", to="arena.match"
            ),
        ),
        migrations.AddConstraint(
            model_name="table",
            constraint=models.UniqueConstraint(fields=("tournament", "round", "number"), name="unique_table_per_round"),
        ),
    ]
