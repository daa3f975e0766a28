import gzip
import hashlib
import io
import os
import pickle
import random
import stat
import tarfile
import tracemalloc
import zipfile

import pytest

from maklum_engine.messages import InputError
from maklum_sandbox.intake import MAX_FILES, MAX_UNPACKED_BYTES, MAX_UPLOAD_BYTES, read_path, read_upload

CODE = "# หมากหลุม\nimport engine\n".encode()
BOT_FILES = {"bot.py": CODE, "engine.py": b"DEPTH = 3\n", "data/book.bin": b"\xef\xbb\xbf\r\n\0"}
IGNORED_FILES = {
    "__MACOSX/mine/._bot.py": b"\0",
    "mine/.DS_Store": b"\0",
    "mine/.env": b"SECRET=1",
    "mine/.git/hooks/main.py": b"pass",
    "mine/.venv/lib/bot.py": b"pass",
    "mine/__pycache__/engine.cpython-314.pyc": b"\0",
    "mine/node_modules/x/main.js": b";",
    "mine/target/CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55",
    "mine/target/debug/bot": b"\0",
    "mine/Thumbs.db": b"\0",
}


def create_zip(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def create_tar(files, *extra_members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
        for info in extra_members:
            archive.addfile(info)
    return buffer.getvalue()


def create_special_member(name, member_type):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = member_type, "bot.py"
    return info


def add_prefix(directory, files):
    return {directory + name: content for name, content in files.items()}


def read_source(data, name="upload"):
    return read_upload(io.BytesIO(data), name)


def get_error_message(data, name="upload"):
    with pytest.raises(InputError) as exception_info:
        read_source(data, name)
    return str(exception_info.value)


def extract_files(source, directory):
    source.write_files(directory)
    return {str(path.relative_to(directory)): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


parametrize_archive_format = pytest.mark.parametrize("create_archive", [create_zip, create_tar])


@pytest.mark.parametrize(
    ("name", "language", "entry"),
    [
        ("My Bot.PY", "python", "bot.py"),
        ("บอท.py", "python", "bot.py"),
        ("random.py", "python", "bot.py"),
        ("C:\\Users\\me\\a.Js", "javascript", "bot.js"),
        ("a.mjs", "javascript", "bot.mjs"),
        ("-o.C", "c", "bot.c"),
        ("a.cc", "cpp", "bot.cc"),
        ('<script>"=cmd()\n.rs', "rust", "bot.rs"),
        ("v1.2.JAVA", "java", "Bot.java"),
    ],
)
def test_single_source_file_with_any_name_is_accepted(name, language, entry, tmp_path):
    source = read_source(CODE, name)
    assert (source.language, source.entry) == (language, entry)
    assert extract_files(source, tmp_path) == {entry: CODE}


@pytest.mark.parametrize(
    ("code", "entry"),
    [
        ("/* public class No {} */ class A { public class In {} } public final class Yes {}", "Yes.java"),
        (
            "class A { String s = \"}\"; char c = '{'; } class Go { static void main(String[] a) {} }",
            "Go.java",
        ),
    ],
)
def test_single_java_file_is_renamed_after_its_class(code, entry):
    assert read_source(code.encode(), "Bot (1).java").entry == entry


def test_content_hash_matches_its_definition():
    entries = (name.encode() + b"\0" + hashlib.sha256(BOT_FILES[name]).digest() for name in sorted(BOT_FILES))
    assert read_source(create_zip(BOT_FILES)).sha256 == hashlib.sha256(b"".join(entries)).hexdigest()


@parametrize_archive_format
@pytest.mark.parametrize(
    "files",
    [
        dict(reversed(BOT_FILES.items())),
        add_prefix("./", BOT_FILES),
        add_prefix("งาน/my bot/", BOT_FILES),
        add_prefix("mine/", BOT_FILES) | IGNORED_FILES,
        {name.replace("/", "\\"): content for name, content in add_prefix("mine/", BOT_FILES).items()},
        BOT_FILES | {"bot.py": b"\xef\xbb\xbf" + CODE.replace(b"\n", b"\r\n")},
        BOT_FILES | {f".git/objects/{index}": b"" for index in range(MAX_FILES + 1)},
    ],
    ids=["reordered", "dot", "wrapped", "ignored-files", "backslashes", "bom-crlf", "large-history"],
)
def test_archive_variants_normalize_to_the_same_source(create_archive, files, tmp_path):
    source = read_source(create_archive(files))
    assert source == read_source(create_zip(BOT_FILES))
    assert extract_files(source, tmp_path) == BOT_FILES


def test_uncompressed_tar_is_accepted():
    assert read_source(gzip.decompress(create_tar(BOT_FILES)), "bot.tar") == read_source(create_zip(BOT_FILES))


def test_zip_without_encoding_flag_accepts_thai_names():
    macos_zip = create_zip({"bot.py": CODE, "123456": b""}).replace(b"123456", "ตา".encode())
    assert read_source(macos_zip).files == ["bot.py", "ตา"]
    windows_zip = create_zip(add_prefix("WWW/", BOT_FILES)).replace(b"WWW", "บอท".encode("cp874"))
    assert read_source(windows_zip) == read_source(create_zip(BOT_FILES))


def test_directory_equals_its_archive_and_round_trips(tmp_path):
    for name, content in (add_prefix("mine/", BOT_FILES) | IGNORED_FILES).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "mine/.venv/python").symlink_to("nowhere")
    source = read_path(tmp_path / "mine")
    assert (
        source
        == read_source(create_zip(BOT_FILES))
        == read_source(source.build_zip())
        == pickle.loads(pickle.dumps(source))
    )


@pytest.mark.parametrize("change", [{"engine.py": b"DEPTH = 4\n"}, {"data/book.bin": b"\n\0"}, {"new": b""}])
def test_different_content_changes_the_hash(change):
    assert read_source(create_zip(BOT_FILES | change)).sha256 != read_source(create_zip(BOT_FILES)).sha256


@pytest.mark.parametrize(
    ("names", "entry"),
    [
        (["player.c", "rules.h", "README.md"], "bot.c"),
        (["Cargo.toml", "src/main.rs", "src/rules.rs"], "src/main.rs"),
        (["BOT.CPP", "train.py"], "BOT.cpp"),
        (["bot.py", "tools/main.py"], "bot.py"),
    ],
)
def test_entry_is_the_only_source_file_or_else_bot_or_main(names, entry):
    assert read_source(create_zip(dict.fromkeys(names, CODE))).entry == entry


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["bot.py.txt"], ".py .js"), (["a.py", "b.py"], "bot.* or main.*"), (["bot.py", "main.js"], "only one")],
)
def test_entry_error_lists_found_and_expected_names(names, expected):
    message = get_error_message(create_zip(dict.fromkeys(names, CODE)))
    assert all(part in message for part in [*names, expected])


def create_encrypted_zip():
    data = bytearray(create_zip(BOT_FILES))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "name", "expected_error"),
    [
        (CODE, "bot.py.txt", "Found: bot.py.txt"),
        (b"", "bot.py", "empty"),
        (b"\xef\xbb\xbf\r\n", "bot.py", "empty"),
        (b"", "bot.zip", "empty"),
        (create_zip({}), "bot.zip", "no files"),
        (b"Rar!\x1a\x07\x01\x00", "bot.zip", "RAR"),
        (CODE, "bot.zip", "is not a zip or tar"),
        (create_encrypted_zip(), "bot.zip", "encrypted"),
        (create_zip(BOT_FILES)[:-30], "bot.zip", "truncated"),
        (create_tar(BOT_FILES)[:-4], "bot.tar.gz", "truncated"),
        (create_zip(BOT_FILES, zipfile.ZIP_BZIP2), "bot.zip", "compression"),
        (CODE.decode().encode("utf-16"), "bot.py", "UTF-8"),
        (create_zip(BOT_FILES | {"data": b""}), "bot.zip", "used twice"),
        (create_zip(BOT_FILES | {"./bot.py": b""}), "bot.zip", "used twice"),
        (create_zip(BOT_FILES | {"x" * 256: b""}), "bot.zip", "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_upload_is_rejected_with_its_cause(data, name, expected_error):
    assert expected_error in get_error_message(data, name)


@parametrize_archive_format
@pytest.mark.parametrize("name", ["../x", "a/../../x", "/tmp/x", "..\\x", "C:\\x", ".git/../../x"])
def test_path_traversal_is_rejected(create_archive, name):
    assert "outside" in get_error_message(create_archive(BOT_FILES | {name: b""}))


@pytest.mark.parametrize("member_type", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE, tarfile.FIFOTYPE])
def test_links_and_devices_in_a_tar_are_rejected(member_type):
    assert "odd is a link or a device" in get_error_message(
        create_tar(BOT_FILES, create_special_member("odd", member_type))
    )


def test_links_in_a_zip_or_a_directory_are_rejected(tmp_path):
    link = zipfile.ZipInfo("odd")
    link.external_attr = stat.S_IFLNK << 16
    assert "odd is a link" in get_error_message(create_zip(BOT_FILES | {link: b"bot.py"}))
    (tmp_path / "bot.py").write_bytes(CODE)
    (tmp_path / "odd").symlink_to(tmp_path)
    with pytest.raises(InputError, match="odd is a link"):
        read_path(tmp_path)


def test_fifo_or_missing_path_is_rejected_without_blocking(tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    for name in ("pipe.py", "absent.py"):
        with pytest.raises(InputError, match="no file or directory"):
            read_path(tmp_path / name)


def create_tar_with_many_headers():
    header = tarfile.TarInfo("header")
    header.type, header.size = tarfile.XHDTYPE, 51_200
    return gzip.compress((header.tobuf() + b"5 a=\n" * 10_240 + tarfile.TarInfo(".git/x").tobuf()) * 130)


def create_tar_with_oversized_header():
    info = tarfile.TarInfo("x")
    info.pax_headers = {"comment": "x" * 20_000_000}
    return create_tar(BOT_FILES, info)


@pytest.mark.parametrize(
    ("create_data", "expected_error"),
    [
        (lambda: b"#" * (MAX_UPLOAD_BYTES + 1), "20 MB"),
        (lambda: create_zip(BOT_FILES | {"big": bytes(MAX_UNPACKED_BYTES)}), "100 MB"),
        (lambda: create_tar(BOT_FILES | {"big": bytes(MAX_UNPACKED_BYTES)}), "100 MB"),
        (lambda: create_zip({f"{index}.py": b"" for index in range(MAX_FILES + 1)}), "2000 files"),
        (lambda: create_tar({f"{index}.py": b"" for index in range(MAX_FILES + 1)}), "2000 files"),
        (
            lambda: create_zip({f".git/{index}": b"" for index in range(50_001)}, zipfile.ZIP_STORED),
            "50000 files. The directory with the most is .git/",
        ),
        (create_tar_with_oversized_header, "corrupt"),
        (create_tar_with_many_headers, "corrupt"),
    ],
)
def test_input_over_a_limit_is_rejected_in_bounded_memory(create_data, expected_error):
    data = create_data()
    tracemalloc.start()
    try:
        assert expected_error in get_error_message(data)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@parametrize_archive_format
def test_large_bot_is_extracted_in_bounded_memory(create_archive, tmp_path):
    data = create_archive(BOT_FILES | {"table": bytes(40_000_000)})
    tracemalloc.start()
    try:
        read_source(data).write_files(tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
    assert (tmp_path / "table").stat().st_size == 40_000_000


def test_control_characters_in_a_name_are_escaped():
    assert "Found: <b>\\x1b[2J\\n%s.txt" in get_error_message(create_zip({"<b>\x1b[2J\n%s.txt": b""}))


@pytest.mark.parametrize("data", [create_zip(BOT_FILES), create_tar(BOT_FILES)], ids=["zip", "tar"])
def test_corrupt_archive_is_read_or_raises_input_error(data):
    rng = random.Random(1)
    rejected_count = 0
    for _ in range(1500):
        corrupted = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            corrupted[rng.randrange(len(data))] = rng.randrange(256)
        try:
            read_source(bytes(corrupted)).build_zip()
        except InputError:
            rejected_count += 1
    assert rejected_count > 500
