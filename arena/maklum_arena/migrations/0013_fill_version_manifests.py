"""Stores the size and manifest of each existing upload."""

import logging

from django.apps.registry import Apps
from django.core.files.storage import default_storage
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from maklum_arena.migrations._released_manifest import compute_released_manifest

logger = logging.getLogger(__name__)


def fill_version_manifests(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    versions = apps.get_model("arena", "Version").objects.db_manager(schema_editor.connection.alias)
    for pk, upload_name, filename, sha256 in list(
        versions.exclude(upload="").values_list("pk", "upload", "filename", "sha256")
    ):
        try:
            with default_storage.open(upload_name, "rb") as file:
                size, manifest = file.size, compute_released_manifest(file, filename, sha256)
        except FileNotFoundError:
            size, manifest = 0, None
        if manifest is None:
            logger.warning(
                "The upload %s of version %d is missing or corrupt. Uploading it again restores it.", upload_name, pk
            )
        else:
            versions.filter(pk=pk).update(size=size, manifest=manifest)


class Migration(migrations.Migration):
    dependencies = [("arena", "0012_version_manifest")]
    operations = [migrations.RunPython(fill_version_manifests, migrations.RunPython.noop)]
