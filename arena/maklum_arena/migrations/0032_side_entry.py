import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0031_reword_field_labels"),
    ]

    operations = [
        migrations.AddField(
            model_name="side",
            name="entry",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="arena.entry"
            ),
        ),
    ]
