"""The choice of the entry, the report of excluded files, and the limits that excluded files count toward."""

import pytest

from maklum_sandbox.intake import MAX_FILES
from tests.sandbox.bot_factory import create_source
from tests.sandbox.intake.test_uploads import create_tar, create_zip, get_error_message, read_source

C_MAIN = "int main() {}"
JAVA_MAIN = "class %s { public static void main(String[] a) {} }"


@pytest.mark.parametrize(
    ("files", "expected_entry"),
    [
        ({"main.py": "import a", "a.py": "", "bot.py": "import main\nmain.run()"}, "bot.py"),
        ({"bot.py": "def choose(): pass", "play.py": "import bot\nrun(bot.choose)"}, "play.py"),
        ({"tiger.py": "print('ready')", "plot.py": "print(1)"}, "tiger.py"),
        ({"bot.py": "run(choose)", "viewer/package.json": '{"main": "a.js"}', "viewer/a.js": "a()"}, "bot.py"),
        ({"bot.js": "a()", "lib/a/package.json": '{"main": "a.js"}', "lib/a/a.js": "a()"}, "bot.js"),
        ({"package.json": '{"main": "a.js"}', "a.js": "const a = 1", "bot.js": "require('./a')"}, "bot.js"),
        ({"package.json": "{", "bot.js": "a()", "b.js": "b()"}, "bot.js"),
        ({"bot.cpp": "// int main()", "main.cpp": C_MAIN}, "main.cpp"),
        ({"a.c": f"#ifdef TEST\n{C_MAIN}\n#endif", "src/play.c": C_MAIN}, "src/play.c"),
        ({"pom.xml": "", "src/main/java/A.java": JAVA_MAIN % "A", "plot.py": "plot()"}, "src/main/java/A.java"),
        ({"Run.java": JAVA_MAIN % "Run", "tools/Main.java": JAVA_MAIN % "Main"}, "Run.java"),
        ({"Run.java": JAVA_MAIN % "Run", "Main.java": JAVA_MAIN % "Main"}, "Main.java"),
        ({"Contest.java": JAVA_MAIN % "Contest", "BotTest.java": JAVA_MAIN % "BotTest"}, "Contest.java"),
        ({"Cargo.toml": "[", "build.rs": "fn main() {}", "src/main.rs": "fn main() {}"}, "src/main.rs"),
    ],
)
def test_entry_is_the_best_candidate(files, expected_entry):
    assert create_source(files).entry == expected_entry


JAVA_BOT = 'class Tiger { public static void main(String[] a) { System.out.println("ready"); } }'
NODE_BOT = "console.log('ready');"


@pytest.mark.parametrize(
    ("files", "expected_entry"),
    [
        ({"main.py": "if __name__ == '__main__':\n    print('Hi, PyCharm')", "tiger.py": "run(choose)"}, "tiger.py"),
        ({"Main.java": JAVA_MAIN % "Main", "ai/Tiger.java": JAVA_BOT}, "ai/Tiger.java"),
        ({"package.json": '{"main": "index.js"}', "index.js": "module.exports = {};", "bot.js": NODE_BOT}, "bot.js"),
        ({"package.json": '{"scripts": {"start": "node web.js"}}', "web.js": "serve()", "bot.js": NODE_BOT}, "bot.js"),
        ({"main.go": "package main\nfunc main() {}", "bot.py": "print('ready')"}, "bot.py"),
        # In the following cases the named file can reach the protocol.
        ({"main.py": "import tiger", "tiger.py": "run(choose)"}, "main.py"),
        ({"main.py": "import ai\nai.play()", "ai/__init__.py": "", "old.py": "run(choose)"}, "main.py"),
        ({"main.py": "print('READY')", "old.py": "run(choose)"}, "main.py"),
        ({"main.py": "import maklum_engine as m\nm.run(f)", "old.py": "run(choose)"}, "main.py"),
        ({"main.c": "int main() { loop(); }", "io.c": "", "old.c": 'int main() { puts("ready"); }'}, "main.c"),
    ],
)
def test_program_unrelated_to_the_protocol_is_not_the_entry(files, expected_entry):
    assert create_source(files).entry == expected_entry


@pytest.mark.parametrize(
    ("suffix", "statement"),
    [
        ("js", "if (require.main === module) play();"),
        ("js", "if(!module.parent) play();"),
        ("ts", "if (import.meta.main) play();"),
        ("py", "if '__main__' == __name__:\n    play()"),
    ],
)
def test_bot_with_a_main_guard_is_the_entry_when_a_trainer_imports_it(suffix, statement):
    trainer = "import bot\ntrain()" if suffix == "py" else "import './bot';\ntrain();"
    assert create_source({f"bot.{suffix}": statement, f"train.{suffix}": trainer}).entry == f"bot.{suffix}"


def test_code_runner_selection_is_excluded():
    manifest = create_source({"bot.c": C_MAIN, "tempCodeRunnerFile.c": "puts(line);"}).manifest
    assert manifest.exclusions == (("tempCodeRunnerFile.c", "system_file", 1),)


@pytest.mark.parametrize(
    ("files", "expected_error"),
    [
        ({"a.c": C_MAIN, "b.c": C_MAIN, "c.c": ""}, "several possible entry files: a.c, b.c."),
        ({"a.c": "int a;", "b.c": "int b;"}, "no entry file. Found: a.c, b.c."),
        ({"a.c": C_MAIN.encode("utf-16"), "b.c": "int b;"}, "a.c is not UTF-8"),
    ],
)
def test_missing_or_ambiguous_entry_is_rejected(files, expected_error):
    assert expected_error in get_error_message(create_zip(files))


def test_manifest_groups_excluded_files_by_directory_and_reason():
    names = [".git/a", ".git/b", "env/pyvenv.cfg", "env/lib/a.py", "Thumbs.db", "node_modules/a/a.js", "test_bot.py"]
    names += ["x64/Debug/bot.tlog/a", "x64/Debug/bot.obj", "maklum_engine/NOT_UPLOADED.txt", "maklum_engine/kit.py"]
    manifest = create_source({f"tiger/{name}": "a" for name in ["bot.py", *names]}).manifest
    assert manifest.exclusions == (
        (".git/", "hidden", 2),
        ("Thumbs.db", "system_file", 1),
        ("env/", "environment", 2),
        ("maklum_engine/", "provided_library", 2),
        ("node_modules/", "unused_library", 1),
        ("x64/Debug/", "build_output", 2),
    )
    assert ([file.path for file in manifest.files], manifest.test_files) == (
        ["bot.py", "test_bot.py"],
        ("test_bot.py",),
    )


def test_executable_is_excluded_unless_a_script_may_run_it():
    program = {"engine": b"\x7fELF", "libengine.so": b"\x7fELF"}
    assert create_source({"bot.c": C_MAIN} | program).files == ["bot.c", "libengine.so"]
    assert create_source({"bot.py": "pass"} | program).files == ["bot.py", "engine", "libengine.so"]


def test_files_of_a_newer_language_do_not_change_the_hash_of_another_languages_bot():
    source = create_source({"tiger.py": "print('ready')", "tool.GO": "a\r\n"})
    assert [(file.path, file.is_text) for file in source.manifest.files] == [("bot.py", True), ("tool.GO", False)]


def test_excluded_files_count_only_toward_the_entry_cap():
    environment = {f"env/lib/{index}.py": b"" for index in range(MAX_FILES * 11)} | {"env/pyvenv.cfg": bytes(101 << 20)}
    assert read_source(create_zip(environment | {"bot.py": b"pass"})).files == ["bot.py"]


@pytest.mark.parametrize("create_archive", [create_zip, create_tar])
def test_file_limit_error_names_the_directory_with_the_most_files(create_archive):
    files = {f"tiger/games/{index % 9}/{index}": b"" for index in range(MAX_FILES)} | {"tiger/bot.py": b"pass"}
    message = get_error_message(create_archive(files | {"tiger/data/a": b""}))
    assert message == "There are more than 2000 files. The directory with the most is tiger/games/"
