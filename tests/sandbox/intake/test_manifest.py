import io
import json

import pytest

from maklum_arena.migrations._released_manifest import compute_released_manifest
from maklum_engine.referee.player import PlatformFault
from maklum_sandbox.intake import reader, restore_source
from maklum_sandbox.unsandboxed import Unsandboxed
from tests.requirements import require_dependency
from tests.sandbox.bot_factory import query_first_choice
from tests.sandbox.intake.test_exclusions import RELEASED_REPLAY
from tests.sandbox.intake.test_uploads import (
    BOT_FILES,
    CODE,
    add_prefix,
    create_tar,
    create_zip,
    extract_files,
    read_source,
)

PYTHON_UPLOAD = {
    "a/player.PY": b"from maklum_engine import run\r\nrun(lambda p: (1, open('m.html').read(15)))\r\n",
    "a/m.html": RELEASED_REPLAY,
    "a/target/tool.py": b"raise SystemExit\n",
    "a/venv/bot.py": b"raise SystemExit\n",
    "a/cache/CACHEDIR.TAG": b"",
}
C_UPLOAD = {
    "bot.c": b'#include "part.c"\nint get_pit(void);\nint main(void) { return get_pit(); }\n',
    "part.c": b"int part;\n",
    "pit.c": b"int get_pit(void) { return 0; }\n",
    "tool.c": b"int main(void) { return 1; }\n",
    "target/broken.c": b"syntax error\n",
}
JAVA_UPLOAD = {
    "Main.java": b"package my.bot;\npublic class Player { public static void main(String[] a) {} }\n",
    "Rules.java": b"package my.bot;\nclass Rules {}\n",
    "venv/Broken.java": b"syntax error\n",
}
# The content hashes that the release without manifests computed for these uploads.
PYTHON_SHA256 = "2106756e98e8f42159985aac507db4a70234510ad13ab3707b164ec082858f6d"
C_SHA256 = "b6ad54ca5f7faa02727b71b550333905c8e9156b565016559da0d77b90b99cf5"
JAVA_SHA256 = "d343126d3a2dd3be42de1c598df2b8899fc69f8c2fd3ab28a95ff00046c56cc0"


def restore_released_upload(data, sha256):
    manifest = compute_released_manifest(io.BytesIO(data), "upload", sha256)
    return restore_source(io.BytesIO(data), json.loads(json.dumps(manifest)))


@pytest.mark.parametrize("create_archive", [create_zip, create_tar])
def test_released_upload_keeps_its_hash_and_plays(create_archive, tmp_path):
    data = create_archive(PYTHON_UPLOAD)
    source = restore_released_upload(data, PYTHON_SHA256)
    assert source.sha256 == PYTHON_SHA256 != read_source(data).sha256
    assert source.files == ["bot.py", "cache/CACHEDIR.TAG", "m.html"]
    assert Unsandboxed().build_source(source, tmp_path).failure is None
    assert query_first_choice(Unsandboxed().get_player_factory(tmp_path, "python")).comment == "<!doctype html>"


@pytest.mark.parametrize(
    ("files", "sha256", "output_path"),
    [(C_UPLOAD, C_SHA256, "built/bot"), (JAVA_UPLOAD, JAVA_SHA256, "built/my/bot/Player.class")],
    ids=["c", "java"],
)
def test_released_upload_compiles_without_the_files_that_were_excluded(files, sha256, output_path, tmp_path):
    source = restore_released_upload(create_zip(files), sha256)
    require_dependency(source.language in Unsandboxed().list_languages(), source.language)
    build = Unsandboxed().build_source(source, tmp_path)
    assert build.failure is None, build.log
    assert (tmp_path / output_path).exists()


@pytest.mark.parametrize(
    ("data", "filename"),
    [
        (CODE, "C:\\Users\\me\\My Bot.PY"),
        (b"public class Player {}", "Bot (1).java"),
        (b"fn main() {}", "a.rs"),
        (create_tar(add_prefix("งาน/", BOT_FILES)), "bot.tgz"),
        (create_zip({name: code for name, code in C_UPLOAD.items() if "/" not in name}), "bot.zip"),
        (create_zip({name: code for name, code in JAVA_UPLOAD.items() if "/" not in name}), "bot.zip"),
    ],
    ids=["python-file", "java-file", "rust-file", "tar", "c-zip", "java-zip"],
)
def test_manifest_restores_the_source_without_the_intake_rules(data, filename, tmp_path, monkeypatch):
    source = read_source(data, filename)
    manifest = json.loads(json.dumps(source.manifest.to_json()))
    assert compute_released_manifest(io.BytesIO(data), filename, source.sha256)["files"] == manifest["files"]
    for name in ("select_files", "find_entry", "get_planner", "layout"):
        monkeypatch.delattr(reader, name)
    restored = restore_source(io.BytesIO(data), manifest)
    assert restored.manifest == source.manifest
    assert extract_files(restored, tmp_path / "restored") == extract_files(source, tmp_path / "original")


@pytest.mark.parametrize(
    ("data", "expected_error"),
    [
        (create_zip(BOT_FILES | {"bot.py": b"pass"}), "has content hash"),
        (create_zip(BOT_FILES)[:-30], "cannot be read"),
    ],
    ids=["modified", "truncated"],
)
def test_corrupt_stored_upload_is_a_platform_fault(data, expected_error):
    source = read_source(create_zip(BOT_FILES))
    with pytest.raises(PlatformFault, match=expected_error):
        restore_source(io.BytesIO(data), source.manifest.to_json())
    assert compute_released_manifest(io.BytesIO(data), "bot.zip", source.sha256) is None


@pytest.mark.parametrize(("manifest", "expected_error"), [(None, "no manifest"), ({"format": 2}, "format 2")])
def test_missing_or_newer_manifest_is_a_platform_fault(manifest, expected_error):
    with pytest.raises(PlatformFault, match=expected_error):
        restore_source(io.BytesIO(CODE), manifest)
