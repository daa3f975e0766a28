"""Manifests as they were stored before recipes had options, with the content hashes of that time."""

import io
import json

import pytest

from maklum_sandbox.intake import read_upload, restore_source
from tests.requirements import ROOT
from tests.sandbox.intake.test_uploads import create_zip
from tests.sandbox.real_projects.programs import query_bot

STORED_UPLOADS = json.loads((ROOT / "tests/stored/manifests.json").read_bytes())


@pytest.mark.parametrize("name", STORED_UPLOADS)
def test_stored_manifest_builds_and_plays(sampled_backend, name):
    files, manifest = STORED_UPLOADS[name]["files"], STORED_UPLOADS[name]["manifest"]
    assert query_bot(sampled_backend, restore_source(io.BytesIO(create_zip(files)), manifest)) == (5, None)


@pytest.mark.parametrize("name", STORED_UPLOADS)
def test_unchanged_upload_has_its_stored_hash(name):
    source = read_upload(io.BytesIO(create_zip(STORED_UPLOADS[name]["files"])), "bot.zip")
    assert source.sha256 == STORED_UPLOADS[name]["manifest"]["sha256"]
