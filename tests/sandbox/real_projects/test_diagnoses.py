"""The first line of a diagnosis names the cause and the change to make."""

import io
import platform

import pytest

from maklum_engine.failure_reasons import FailureType
from maklum_sandbox.diagnoses import find_error_locations
from maklum_sandbox.intake import read_upload
from tests.sandbox.intake.test_uploads import create_zip
from tests.sandbox.real_projects.programs import (
    query_bot,
    write_c,
    write_cargo_manifest,
    write_go,
    write_java,
    write_node,
    write_python,
    write_rust,
)

THAI_COMMENT = "หมากหลุม\n"
IS_ARM = platform.machine() == "aarch64"
OTHER_TARGET = "avx2" if IS_ARM else "+sve"

CASES = {
    "python-exception": (
        {"bot.py": write_python("import a", "a.pick()"), "a.py": "\ndef pick(): return int('x')"},
        "Fix line 2 of a.py: ValueError: invalid literal",
    ),
    "python-syntax": ({"bot.py": "\n\nif True"}, "Fix line 3 of bot.py: SyntaxError"),
    "python-library": ({"bot.py": "import torch"}, "library torch is missing"),
    "python-module-case": ({"bot.py": "import engine", "Engine.py": ""}, "there is Engine.py"),
    "python-data-beside-entry": ({"README": "", "src/bot.py": "open('book.txt')", "src/book.txt": ""}, "src/book.txt"),
    "python-escape-in-path": ({"bot.py": r"open('data\book.txt')", "data/book.txt": ""}, "Write data/book.txt"),
    "python-absolute-path": ({"bot.py": "open('C:/Users/me/book.txt')", "book.txt": ""}, "Write book.txt"),
    "python-missing-file": ({"bot.py": "open('weights.npz')"}, "weights.npz is not among the bot's files"),
    "python-reads-to-end": ({"bot.py": "import sys\nprint('ready', sys.stdin.read())"}, "line by line"),
    "python-input-prompt": ({"bot.py": "input('> ')\nprint('ready')\ninput()"}, "Call input() with no argument"),
    "python-cp874": ({"bot.py": f"# {THAI_COMMENT}pass".encode("cp874")}, "bot.py is not UTF-8"),
    "python-utf-16-module": ({"bot.py": "import a", "a.py": THAI_COMMENT.encode("utf-16")}, "a.py is not UTF-8"),
    "node-exception": ({"bot.js": "\nmissing();"}, "Fix line 2 of bot.js: ReferenceError"),
    "node-library": ({"bot.mjs": "import x from 'lodash';"}, "library lodash is missing"),
    "node-module-case": ({"bot.js": "require('./rules');", "Rules.js": ""}, "Write Rules.js"),
    "typescript-exception": ({"bot.ts": "type A = 1;\nthrow new Error('no');"}, "Fix line 2 of bot.ts: Error: no"),
    "typescript-enum": ({"bot.ts": write_node("enum Seat { South }")}, "enums"),
    "typescript-type-import": (
        {"bot.ts": "import { Cup } from './a.ts';", "a.ts": "export type Cup = 1;\nexport const one = 1;"},
        "import type",
    ),
    "c-exits-at-once": ({"bot.c": "int main(void) {}"}, "exited without answering"),
    "c-assertion": ({"bot.c": "#include <assert.h>\nint main(void) { assert(0); }"}, "SIGABRT"),
    "c-undefined": ({"bot.c": write_c("int pick(void);", "pick()")}, "pick is used, but no compiled file defines it"),
    "c-windows-header": ({"bot.c": write_c("#include <conio.h>")}, "conio.h exists only on Windows"),
    "c-windows-function": ({"bot.c": write_c("int scanf_s();", "scanf_s()")}, "scanf_s exists only on Windows"),
    "c-duplicate": ({"bot.c": write_c("int a = 1;"), "old.c": "int a = 1;"}, "a is defined more than once"),
    "c-backslash": ({"bot.c": write_c(r'#include "lib\a.h"'), "lib/a.h": ""}, "there is lib/a.h"),
    "c-utf-16-header": ({"bot.c": write_c('#include "a.h"'), "a.h": "int a;".encode("utf-16")}, "a.h is not UTF-8"),
    "cpp-windows-function": ({"bot.cpp": write_c("", 'scanf_s("")')}, "scanf_s exists only on Windows"),
    "cpp-library": ({"bot.cpp": "#include <boost/any.hpp>"}, "library boost/any.hpp is missing"),
    "cpp-target-pragma": (
        {"bot.cpp": write_c(f'#pragma GCC target("{OTHER_TARGET}")')},
        f"bots run on {'Arm64' if IS_ARM else 'x86-64'}",
    ),
    "c-intrinsics": ({"bot.c": f"#include <{'immintrin' if IS_ARM else 'arm_neon'}.h>"}, "another processor"),
    "rust-compile-error": ({"bot.rs": write_rust("", "missing")}, "Fix line 2 of bot.rs: error[E0425]"),
    "rust-crate-without-cargo": ({"bot.rs": write_rust("use rand::Rng;")}, "library rand is missing"),
    "rust-panic": (
        {"Cargo.toml": write_cargo_manifest(), "src/main.rs": 'fn main() {\npanic!("no") }'},
        "Fix line 2 of src/main.rs: no",
    ),
    "rust-cp874": ({"bot.rs": f"// {THAI_COMMENT}{write_rust()}".encode("cp874")}, "bot.rs is not UTF-8"),
    "java-exception": ({"Main.java": write_java(pit="arguments[0]")}, "Fix line 7 of Main.java: java.lang.ArrayIndex"),
    "java-recursion": (
        {"Main.java": write_java(pit="pick()", members="static int pick() { return pick() + 1; }")},
        "overflowed its stack",
    ),
    "java-cp874": ({"Main.java": f"// {THAI_COMMENT}{write_java()}".encode("cp874")}, "Main.java is not UTF-8"),
    "go-compile-error": ({"bot.go": write_go("", "missing")}, "Fix line 8 of bot.go: undefined: missing"),
    "go-panic": ({"bot.go": write_go("", "os.Args[9]")}, "Fix line 8 of bot.go: panic: runtime error"),
    "go-library": (
        {"go.mod": "module bot\ngo 1.19", "bot.go": write_go('import _ "example.org/fast"')},
        "library example.org/fast is missing",
    ),
    "go-cp874": ({"bot.go": f"// {THAI_COMMENT}{write_go()}".encode("cp874")}, "bot.go is not UTF-8"),
}


@pytest.mark.parametrize("case", CASES)
def test_first_line_names_the_cause(sampled_backend, case):
    files, expected_text = CASES[case]
    _, reason = query_bot(sampled_backend, files)
    assert expected_text in str(reason).splitlines()[0]


@pytest.mark.parametrize("code", [write_c(), write_node()], ids=["c", "javascript"])
def test_cp874_comments_play_where_the_toolchain_accepts_them(sampled_backend, code):
    name = "bot.c" if "#include" in code else "bot.js"
    assert query_bot(sampled_backend, {name: f"// {THAI_COMMENT}{code}".encode("cp874")}) == (5, None)


@pytest.mark.parametrize(
    ("statement", "expected_type"),
    [
        ("", None),
        ("import ตาราง", FailureType.FILE_NAME_ENCODING),
        ("open('ตาราง.py')", FailureType.FILE_NAME_ENCODING),
    ],
)
def test_zip_with_cp874_names_plays_unless_a_source_refers_to_one(sampled_backend, statement, expected_type):
    data = create_zip({"bot.py": write_python(statement), "WWWWW.py": ""}).replace(b"WWWWW", "ตาราง".encode("cp874"))
    pit, reason = query_bot(sampled_backend, read_upload(io.BytesIO(data), "bot.zip"))
    assert (pit, reason and reason.type) == (None if expected_type else 5, expected_type)


def test_abort_has_the_same_diagnosis_in_each_sandbox(isolated):
    assert "SIGABRT" in str(query_bot(isolated, CASES["c-assertion"][0])[1])


def test_locations_are_the_bots_own_files_innermost_first():
    log = """Traceback (most recent call last):
  File "/tmp/bot/source/./bot.py", line 9, in <module>
  File "C:\\Temp\\maklum-1\\source\\ai\\search.py", line 4, in pick
  File "/usr/lib/python3.14/random.py", line 351, in choice
IndexError: empty"""
    assert find_error_locations("python", log, {"bot.py", "ai/search.py", "ai/random.py"}) == [
        ("ai/search.py", 4, "IndexError: empty"),
        ("bot.py", 9, "IndexError: empty"),
    ]
