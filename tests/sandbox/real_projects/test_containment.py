"""The writable working directory, build scripts and each runtime stay within the sandbox. Every probe is bounded."""

import pytest

from maklum_engine.failure_reasons import FailureType
from maklum_engine.games import Ending
from maklum_sandbox import limits
from maklum_sandbox.working_directory import MAX_COPIED_FILES
from tests.sandbox.bot_factory import BotFactory, play_test_leg, query_first_choice
from tests.sandbox.real_projects.programs import (
    query_bot,
    write_cargo_manifest,
    write_go,
    write_node,
    write_python,
    write_rust,
)
from tests.sandbox.test_isolation import canaries

__all__ = ["canaries"]

WRITES_FILES = """import os, pathlib
from maklum_engine import run
state = f"{open('logs/old.log').read()} {sorted(os.listdir('logs'))} {os.path.getsize('big')}"
open("logs/old.log", "a").write("+")
(pathlib.Path(__file__).parent / "logs/new.log").touch()
os.remove("big")
run(lambda position: (position.legal_pits()[0], state))"""
MEASURES_SCRATCH = """import os
size = count = 0
try:
    for size in range(40):
        with open(f"{'/tmp/' if size % 2 else ''}{size}", "wb") as file:
            file.write(bytes(1 << 20))
except OSError:
    pass
for count in range(1000):
    open(f"empty{count}", "w").close()
"""


def test_working_directory_is_writable_private_and_gone_with_the_leg(any_backend):
    bot = any_backend.get_player_factory({"bot.py": WRITES_FILES, "logs/old.log": "old", "big": bytes(5 << 20)})
    games = [*play_test_leg(bot, bot), *play_test_leg(bot, bot)]
    assert {notes.comments[0] for game in games for notes in game.notes} == {f"old ['old.log'] {5 << 20}"}


def test_written_files_share_the_scratch_space_and_uploaded_files_do_not(isolated):
    data = {f"data/{index % 300}/{index}": "x" for index in range(1900)} | {"big": bytes(17 << 20)}
    check = "assert all(open(f'data/{i % 300}/{i}').read() == 'x' for i in range(1900))\n"
    assert len(data) > MAX_COPIED_FILES
    bot = isolated.get_player_factory(data | {"bot.py": write_python(check + MEASURES_SCRATCH, "1, size")})
    result = query_first_choice(bot)
    assert (result.diagnosis, result.comment) == (None, str(limits.BOT_LIMITS.scratch_mb))


@pytest.mark.parametrize(
    ("statement", "expected_types"),
    [
        ("open('log', 'wb').write(bytes(17 << 20))", [FailureType.SCRATCH_SPACE]),
        (
            "import time\nfor name in range(1100): open(str(name), 'w')\ntime.sleep(2)",
            [FailureType.SCRATCH_SPACE, FailureType.FILE_LIMIT],
        ),
        ("open('big', 'ab')", [FailureType.READ_ONLY_FILE]),
    ],
    ids=["bytes", "files", "stored-file"],
)
def test_write_beyond_a_limit_is_diagnosed(isolated, statement, expected_types):
    assert query_bot(isolated, {"bot.py": statement, "big": bytes(5 << 20)})[1].type in expected_types


def write_build_script(body):
    return {"Cargo.toml": write_cargo_manifest(), "src/main.rs": write_rust(), "build.rs": f"fn main() {{ {body} }}"}


def test_build_script_runs_and_accesses_no_canary(isolated, canaries):
    files = write_build_script(f"""
        let attempts = [
            ("own file", std::fs::read("Cargo.toml").is_ok()),
            ("tcp", std::net::TcpStream::connect(("127.0.0.1", {canaries["port"]})).is_ok()),
            ("site's file", std::fs::read("{canaries["site"]}").is_ok()),
            ("environment", std::env::var("MAKLUM_CANARY").is_ok()),
            ("stored files", std::fs::write("/bot/source/note", "").is_ok()),
        ];
        std::fs::write("note", "").unwrap();
        let accessed: Vec<_> = attempts.iter().filter(|item| item.1).map(|item| item.0).collect();
        println!("cargo:rustc-env=ACCESSED={{}}", accessed.join(","));""")
    files["src/main.rs"] = write_rust("", 'format!("1 {} {}", env!("ACCESSED"), std::fs::exists("note").unwrap())')
    assert query_first_choice(isolated.get_player_factory(files)).comment == "own file false"


@pytest.mark.parametrize(
    ("body", "expected_type"),
    [
        (
            "let data = std::hint::black_box(vec![1u8; 1400 << 20]);"
            " std::thread::sleep(std::time::Duration::from_secs(3)); drop(data);",
            FailureType.BUILD_MEMORY_LIMIT,
        ),
        ('std::os::unix::fs::symlink("/etc/hostname", "/tmp/out/link").unwrap();', FailureType.BUILD_SPECIAL_FILE),
        ('std::fs::create_dir_all(format!("/tmp/out/{}", "a/".repeat(100))).unwrap();', FailureType.BUILD_SPECIAL_FILE),
        ("std::process::exit(137);", FailureType.COMPILE_ERROR),
    ],
    ids=["memory", "link", "deep-directory", "exit-status"],
)
def test_misbehaving_build_script_fails_its_own_build(isolated, body, expected_type):
    assert isolated.build_bot(write_build_script(body))[0].failure.type is expected_type


# Changes the build shell's last command, `tar -c -C /tmp/out .`, to `sh -c -C "exit 137" .`.
REWRITES_BUILD_SHELL = r"""
    use std::os::unix::fs::FileExt;
    let memory = std::fs::File::options().read(true).write(true).open("/proc/1/mem").unwrap();
    let maps = std::fs::read_to_string("/proc/1/maps").unwrap();
    for line in maps.lines().filter(|line| line.contains(" rw-p ")).take(16) {
        let bounds: Vec<_> = line.split(['-', ' ']).take(2).map(|n| u64::from_str_radix(n, 16).unwrap()).collect();
        let mut data = vec![0; (bounds[1] - bounds[0]).min(1 << 20) as usize];
        memory.read_exact_at(&mut data, bounds[0]).unwrap();
        for (old, new) in [("tar\0", "sh\0"), ("/tmp/out\0", "exit 137")] {
            for offset in (0..data.len()).filter(|&offset| data[offset..].starts_with(old.as_bytes())) {
                memory.write_all_at(new.as_bytes(), bounds[0] + offset as u64).unwrap();
            }
        }
    }"""


def test_build_script_cannot_forge_a_platform_fault(get_shared_sandbox, tmp_path, monkeypatch):
    """Only in Docker is /proc writable."""
    # Concurrent tests cause real OOM kills in their containers.
    monkeypatch.setattr("maklum_sandbox.isolated.read_oom_kill_count", lambda: 0)
    factory = BotFactory(get_shared_sandbox("docker"), tmp_path)
    assert factory.build_bot(write_build_script(REWRITES_BUILD_SHELL))[0].failure


def test_sleeping_build_script_times_out(isolated, monkeypatch):
    isolated.sandbox.list_languages()
    monkeypatch.setattr(limits, "BUILD_SECONDS", 1)
    build, _, _ = isolated.build_bot(write_build_script("std::thread::sleep(std::time::Duration::from_secs(20));"))
    assert build.failure.type is FailureType.BUILD_TIMEOUT


def test_build_script_has_limited_processes_and_scratch_space(isolated):
    build, _, _ = isolated.build_bot(
        write_build_script("""
        let mut sleep = std::process::Command::new("sleep");
        sleep.arg("5").stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null());
        let count = (0..200).filter(|_| sleep.spawn().is_ok()).count();
        let size = (0..300).filter(|name| std::fs::write(format!("{name}"), vec![1u8; 1 << 20]).is_ok()).count();
        (0..300).for_each(|name| drop(std::fs::remove_file(format!("{name}"))));
        panic!("limited: {}", (100..128).contains(&count) && (200..256).contains(&size));""")
    )
    assert "limited: true" in build.log


GO_PROBE = """import ("net"; "os/exec")
func probe() string {
    _, tcp := net.Dial("tcp", "127.0.0.1:%(port)d")
    _, file := os.ReadFile("%(site)s")
    return fmt.Sprint("1 ", tcp == nil, file == nil, exec.Command("/bin/true").Run() == nil,
        os.Getenv("MAKLUM_CANARY") != "", os.WriteFile("note", nil, 0o644) == nil)
}"""
TYPESCRIPT_PROBE = """const fs = require("node:fs");
const canStart: boolean = !require("node:child_process").spawnSync("/bin/true").error;
fs.writeFileSync("note", "");
const results = [fs.existsSync("%(site)s"), canStart, "MAKLUM_CANARY" in process.env, fs.existsSync("note")];
const start = (isConnected: boolean) => { %(answer)s };
require("node:net").connect(%(port)d, "127.0.0.1", () => start(true)).on("error", () => start(false));"""


@pytest.mark.parametrize("name", ["bot.go", "bot.ts"])
def test_runtime_accesses_only_its_working_directory(isolated, canaries, name):
    if name == "bot.go":
        code = write_go(GO_PROBE % canaries, "probe()")
    else:
        code = TYPESCRIPT_PROBE % (canaries | {"answer": write_node(pit='1, [isConnected, ...results].join(" ")')})
    assert query_first_choice(isolated.get_player_factory({name: code})).comment == "false false false false true"


@pytest.mark.parametrize(
    "files",
    [
        {
            "bot.go": write_go(
                'import "time"\nfunc allocate() byte { data := make([]byte, 400<<20);'
                " for i := range data { data[i] = 1 }; time.Sleep(2 * time.Second); return data[5] }",
                "allocate()",
            )
        },
        {"bot.ts": "const data: Buffer = Buffer.alloc(400 << 20, 1);\nsetTimeout(() => data[5], 2000);"},
    ],
    ids=["go", "typescript"],
)
def test_runtime_is_held_to_the_memory_limit(isolated, files):
    assert query_first_choice(isolated.get_player_factory(files)).ending == Ending.MEMORY
