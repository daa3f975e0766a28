from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0030_rename_table_relations"),
    ]

    operations = [
        migrations.AlterField(
            model_name="ladder",
            name="slug",
            field=models.SlugField(help_text="Used in URLs.", unique=True, verbose_name="short name"),
        ),
        migrations.AlterField(
            model_name="match",
            name="audience",
            field=models.CharField(
                choices=[("public", "everyone"), ("requester", "its requester and staff"), ("staff", "staff")],
                default="public",
                max_length=10,
                verbose_name="visible to",
            ),
        ),
        migrations.AlterField(
            model_name="match",
            name="void_reason",
            field=models.TextField(blank=True, verbose_name="void reason"),
        ),
        migrations.AlterField(
            model_name="sitesettings",
            name="log_days",
            field=models.PositiveSmallIntegerField(default=30, verbose_name="log retention in days"),
        ),
    ]
