"""Builds and runs bots in each language, with realistic file names, encodings and layouts."""

import os
import pickle
import re
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from maklum_engine.games import Ending
from maklum_sandbox.bubblewrap.backend import Bubblewrap
from maklum_sandbox.build_runner import wait_for_build
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.limits import BUILD_LIMITS
from tests.requirements import require_dependency
from tests.sandbox.bot_factory import BOTS_DIRECTORY, KITS_DIRECTORY, BotFactory, play_test_leg, query_first_choice

# Each prints `ready`, reads up to the first request, and answers with the content of its data file.
SINGLE_FILES = {
    "My Bot.PY": 'print("ready")\ninput(), input(), input()\nprint(open("ข้อมูล.txt").read())\nexit()',
    "-บอท.JS": """import { readFileSync } from "node:fs";
console.log("ready");
const answer = readFileSync("ข้อมูล.txt", "utf8");
process.stdin.on("data", (text) => text.includes("choose") && console.log(answer));""",
    "-o.C": """#include <stdio.h>
int main(void) {
    char line[500];
    puts("ready");
    for (int new = 0; new < 3; new++) fgets(line, sizeof line, stdin);
    puts(fgets(line, sizeof line, fopen("ข้อมูล.txt", "r")));
}""",
    "@my bot.cc": """#include <fstream>
#include <iostream>
int main() {
    std::string line;
    std::cout << "ready\\n";
    for (int i = 0; i < 3; i++) std::getline(std::cin, line);
    std::cout << std::ifstream("ข้อมูล.txt").rdbuf() << "\\n";
}""",
    "บอท 2.rs": """fn main() {
    println!("ready");
    std::io::stdin().lines().nth(2);
    println!("{}", std::fs::read_to_string("ข้อมูล.txt").unwrap());
}""",
    "my_test.GO": """package main
import ("bufio"; "fmt"; "os")
func main() {
    fmt.Println("ready")
    input := bufio.NewScanner(os.Stdin)
    input.Scan(); input.Scan(); input.Scan()
    answer, _ := os.ReadFile("ข้อมูล.txt")
    fmt.Println(string(answer))
}""",
    "บอท.TS": """import { readFileSync } from "node:fs";
console.log("ready");
const answer: string = readFileSync("ข้อมูล.txt", "utf8");
process.stdin.on("data", (text: Buffer) => text.includes("choose") && console.log(answer));""",
    "Bot (1).java": """package th.school;
public class Champion { public static void main(String[] arguments) throws Exception {
    System.out.println("ready");
    var input = new java.util.Scanner(System.in);
    for (int i = 0; i < 3; i++) input.nextLine();
    System.out.println(java.nio.file.Files.readString(java.nio.file.Path.of("ข้อมูล.txt")));
} }""",
}


def encode_like_notepad(name, code):
    comment = "#" if name.lower().endswith(".py") else "//"
    return f"{comment} หมากหลุม\n{code}".replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize("name", SINGLE_FILES)
def test_source_with_arbitrary_name_thai_text_and_data_file_plays(any_backend, name, monkeypatch):
    monkeypatch.setenv("LANG", "C")
    monkeypatch.setenv("LC_ALL", "C")
    files = {name: encode_like_notepad(name, SINGLE_FILES[name]), "ข้อมูล.txt": "sow 4 หลุมสี่"}
    result = query_first_choice(any_backend.get_player_factory(files))
    assert (result.diagnosis, result.pit, result.comment) == (None, 4, "หลุมสี่")


@pytest.mark.parametrize("language", LANGUAGES)
def test_build_plays_after_relocation_to_a_private_directory(isolated, language, tmp_path):
    files = {path.name: path.read_bytes() for path in (KITS_DIRECTORY / language).iterdir() if path.is_file()}
    directory, _ = isolated.build_or_fail(files)
    with tarfile.open(tmp_path / "build.tar", "w") as archive:
        archive.add(directory, ".")
    shutil.rmtree(directory)
    umask = os.umask(0o077)
    try:
        with tarfile.open(tmp_path / "build.tar") as archive:
            assert all(member.isfile() or member.isdir() for member in archive)
            archive.extractall(tmp_path / "data/bot")
        games = play_test_leg(isolated.sandbox.get_player_factory(tmp_path / "data/bot", language), game_count=2)
    finally:
        os.umask(umask)
    assert [game.diagnosis for game in games] == [None, None]
    assert re.fullmatch(rf"{language}-[0-9a-f]+", isolated.sandbox.get_toolchain_key(language))


def test_python_bot_can_have_its_own_engine_module(any_backend):
    files = {
        "main.py": "import engine\nfrom maklum_engine import run\nrun(engine.choose)",
        "engine.py": "def choose(position): return int(open('book/pit.txt').read())",
        "book/pit.txt": "6",
    }
    assert query_first_choice(any_backend.get_player_factory(files)).pit == 6


def test_c_build_excludes_included_files_and_other_programs(any_backend):
    files = {
        "bot.c": '#include "table.c"\nint helper(void);\nint use(void) { return helper(); }\n'
        + (BOTS_DIRECTORY / "never_flushes.c").read_text(),
        "table.c": "int table = 1;",
        "-helper.c": "int helper(void) { return 1; }",
        "tests.c": "int main(void) { return 0; }",
    }
    assert query_first_choice(any_backend.get_player_factory(files)).pit == 1


MAIN_DEFINITION = """#include <stdio.h>
int main(void) {
    char line[500];
    puts("ready");
    for (int i = 0; i < 3; i++) fgets(line, sizeof line, stdin);
    printf("sow %d\\n", pick());
}"""
MAIN_SOURCE = f"int pick(void);\n{MAIN_DEFINITION}"
PICK_SOURCE = "int pick(void) { int new = 5; return new; }\n"
C_LAYOUTS = {
    "main in another file": {"bot.c": f"/* See\nint main() */\n{PICK_SOURCE}", "protocol.c": MAIN_SOURCE},
    "main includes the entry": {"bot.c": PICK_SOURCE, "protocol.c": f'#include "bot.c"\n{MAIN_DEFINITION}'},
    "conditional main": {"bot.c": MAIN_SOURCE, "search.c": PICK_SOURCE + "#ifdef TEST\nint main(void) {}\n#endif"},
    "a second program": {"bot.c": MAIN_SOURCE, "pick.c": PICK_SOURCE, "old.c": PICK_SOURCE + "signed main() {}"},
    "included by a header": {
        "bot.c": f'#include "all.h"\n{MAIN_SOURCE}',
        "all.h": '#include "pick.c"',
        "pick.c": PICK_SOURCE,
    },
    "C in C++": {
        "bot.cpp": f'extern "C" {MAIN_SOURCE}',
        "a.c": "int class;",
        "rules.c": PICK_SOURCE,
        "z.cc": "class Z {};",
    },
}


@pytest.mark.parametrize("layout", C_LAYOUTS)
def test_multi_file_c_bot_links(any_backend, layout):
    assert query_first_choice(any_backend.get_player_factory(C_LAYOUTS[layout])).pit == 5


def test_compiler_resolves_tools_linked_through_alternatives(get_shared_sandbox):
    require_dependency(Path("/etc/alternatives/cc").exists(), "cc as an alternative")
    process = get_shared_sandbox("bubblewrap").launch_process(
        LANGUAGES["c"], None, ["/usr/bin/cc", "--version"], BUILD_LIMITS
    )
    assert wait_for_build(process).failure is None


def test_rustc_without_required_edition_is_unsupported(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (rustc := tmp_path / "bin/rustc").touch(0o755)
    monkeypatch.setenv("PATH", f"{rustc.parent}:{os.defpath}:/usr/sbin")
    for unknown_edition, is_supported in (("2027", True), ("2024", False)):
        rustc.write_text(f'#!/bin/sh\ncase "$*" in *"--edition {unknown_edition}"*) exit 1;; esac\necho {tmp_path}')
        with Bubblewrap("test") as sandbox:
            assert sandbox.supports_language("rust") == is_supported


def test_python_can_use_databases_copy_files_and_open_its_streams_by_name(isolated, tmp_path):
    with closing(sqlite3.connect(tmp_path / "book.db")) as book:
        book.executescript("create table book as select 3 as pit")
    code = """import fcntl, shelve, shutil, sqlite3
[[pit]] = sqlite3.connect("book.db").execute("select pit from book")
sqlite3.connect(shutil.copy2("book.db", "/tmp")).executescript("delete from book")
with shelve.open("/tmp/shelf") as shelf:
    shelf["pit"] = pit
fcntl.flock(open("/tmp/lock", "w"), fcntl.LOCK_EX)
print("ready")
requests = open("/dev/stdin")
next(line for line in requests if line.startswith("choose"))
print("by name", file=open("/dev/stderr", "w"), flush=True)
print("sow", shelve.open("/tmp/shelf")["pit"], file=open("/dev/stdout", "w"), flush=True)
input()"""
    result = query_first_choice(
        isolated.get_player_factory({"bot.py": code, "book.db": (tmp_path / "book.db").read_bytes()})
    )
    assert (result.diagnosis, result.pit) == (None, 3)


def test_python_image_has_standard_library_bytecode(get_shared_sandbox, tmp_path):
    code = """import importlib.util, os
modules = ("random", "fractions", "tabnanny", "wave")
print("ready")
input(), input(), input()
print("sow", sum(os.path.exists(importlib.util.find_spec(name).cached) for name in modules))"""
    assert (
        query_first_choice(BotFactory(get_shared_sandbox("docker"), tmp_path).get_player_factory({"bot.py": code})).pit
        == 4
    )


def test_java_entry_name_may_differ_from_its_class(any_backend):
    files = {"main.java": SINGLE_FILES["Bot (1).java"], "Other.java": "class Other {}", "ข้อมูล.txt": "sow 2"}
    assert query_first_choice(any_backend.get_player_factory(files)).pit == 2


def test_unsandboxed_player_factory_is_picklable(get_shared_sandbox, tmp_path):
    bot = pickle.loads(pickle.dumps(BotFactory(get_shared_sandbox("none"), tmp_path).create_bot("valid.py")))
    assert play_test_leg(bot)[0].ending == Ending.FINISHED


def test_none_backend_imports_no_heavy_modules():
    code = "import sys, maklum_sandbox.backends as b; b.open_sandbox('none', 'x'); print(*sys.modules)"
    loaded_modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"docker", "pyseccomp", "numpy", "django"} & set(loaded_modules.split())
