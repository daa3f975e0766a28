"""Other layouts of the kinds in tests/projects. Each bot answers 5 only if the right files are built and found."""

import hashlib
import io
import json

import numpy as np
import pytest

from maklum_sandbox.intake import read_upload
from tests.sandbox.bot_factory import create_source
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

BROKEN = "this does not compile ("
PICK_C = "int pick(void) { return 5; }"
GO_MODULE = "module example.org/tiger\n\ngo 1.19\n"


def save_weights():
    buffer = io.BytesIO()
    np.savez_compressed(buffer, weights=np.eye(300) * 5)
    return buffer.getvalue()


def vendor_crate():
    files = {"Cargo.toml": write_cargo_manifest("five"), "src/lib.rs": "pub const PIT: u8 = 5;\r\n", ".gitignore": "x"}
    checksums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    files[".cargo-checksum.json"] = json.dumps({"files": checksums, "package": None})
    return {f"vendor/five/{name}": text for name, text in files.items()}


LAYOUTS = {
    "python-package-main": {
        "README.md": "",
        "tiger/__init__.py": "",
        "tiger/__main__.py": write_python("from .engine import PIT", "PIT"),
        "tiger/engine.py": "PIT = 5",
    },
    "python-package-alone": {
        "tiger/__init__.py": "ONE = 1",
        "tiger/__main__.py": write_python("from .engine import PIT\nfrom tiger import engine, ONE", "PIT * ONE"),
        "tiger/engine.py": "PIT = 5",
    },
    "python-src-alone": {"src/main.py": write_python("from src.engine import PIT", "PIT"), "src/engine.py": "PIT = 5"},
    "python-src-layout": {
        "pyproject.toml": '[project]\nname = "tiger"\n[project.scripts]\ntiger = "tiger.cli:play"',
        "src/tiger/__init__.py": "",
        "src/tiger/cli.py": "from tiger import engine\ndef play():\n    engine.answer()",
        "src/tiger/engine.py": "def answer():" + write_python().replace("\n", "\n    "),
        "scripts/plot.py": "print(1)",
    },
    "python-both-import-roots": {
        "shared/one.py": "ONE = 1",
        "src/bot.py": write_python("import engine\nfrom shared.one import ONE", "engine.PIT * ONE"),
        "src/engine.py": "PIT = 5",
    },
    "python-unnamed-entry": {
        "tiger.py": write_python("import engine", "engine.PIT"),
        "engine.py": "PIT = 5",
        "setup.py": "setup()",
        "test_tiger.py": "import tiger",
        "tests/main.py": "print(1)",
    },
    "python-trainer-imports-bot": {"bot.py": write_python(), "train.py": "import bot\nprint(1)"},
    "python-numpy-weights": {
        "bot.py": write_python("import numpy\nw = numpy.load('w.npz')['weights']", "int((w @ w)[0, 0] ** 0.5)"),
        "w.npz": save_weights(),
    },
    "python-deep-cached-recursion": {
        "bot.py": write_python(
            "import functools, sys\nsys.setrecursionlimit(10**6)\n"
            "depth = functools.cache(lambda n: n and depth(n - 1) + 1)",
            "depth(50_000) // 10_000",
        )
    },
    "node-start-script": {
        "package.json": '{"main": "index.js", "scripts": {"start": "node --no-warnings lib/run.js"}}',
        "index.js": "console.log(1)",
        "lib/run.js": write_node(),
    },
    "node-transitive-dependency": {
        "src/bot.js": write_node('const pit = require("@club/a/pit");', "pit"),
        "src/bot.test.js": 'require("linter")',
        "node_modules/@club/a/pit.js": 'module.exports = require("b");',
        "node_modules/@club/a/package.json": '{"dependencies": {"b": "1"}}',
        "node_modules/b/index.js": "module.exports = 5;",
        **{f"node_modules/linter/{index}.js": "" for index in range(2100)},
    },
    "node-pnpm-store": {
        "bot.js": write_node("", 'require("five")'),
        "node_modules/.pnpm/five@1.0.0/node_modules/five/index.js": "module.exports = 5;",
    },
    "node-deep-recursion": {"bot.js": write_node("const depth = (n) => n && depth(n - 1) + 1;", "depth(2e5) / 4e4")},
    "node-worker-threads": {
        "bot.js": """const { Worker } = require("node:worker_threads");
const starts = Array.from({ length: 8 }, () => new Promise((resolve) =>
  new Worker("setTimeout(() => {}, 9000)", { eval: true }).on("online", resolve)));
Promise.all(starts).then(() => {"""
        + write_node()
        + "});"
    },
    "typescript-compiled-project": {
        "package.json": '{"type": "commonjs", "main": "dist/index.js"}',
        "tsconfig.json": '{\n  // "outDir": "./old",\n  "compilerOptions": {"outDir": "./dist"}}',
        "src/index.ts": write_node('import { a } from "./a";\nimport { b } from "./b.js";', "a + b"),
        "src/a.ts": "export const a: number = 2;",
        "src/b.ts": "export const b: number = 3;",
        "dist/index.js": write_node(pit="1"),
    },
    "typescript-compiled-in-place": {"bot.ts": write_node(pit="5 as number"), "bot.js": write_node(pit="1")},
    "c-nested-headers-and-tests": {
        "app/play.c": write_c('#include <geometry/hit_test.h>\n#include "search.h"', "pick() * ONE"),
        "lib/include/geometry/hit_test.h": "int pick(void);",
        "lib/hit_test.c": PICK_C,
        "src/search.h": "#define ONE 1",
        "app/stdio.h": BROKEN,
        "tests/main.c": BROKEN,
        "test_pick.c": BROKEN,
        "out/CMakeCache.txt": "",
        "out/generated.c": BROKEN,
    },
    "c-test-includes-source": {
        "main.c": write_c("int pick(void);", "pick()"),
        "pick.c": PICK_C,
        "tests/check.c": '#include "../pick.c"\nint main(void) {}',
    },
    "c-in-source-cmake-build": {
        "CMakeLists.txt": "",
        "CMakeCache.txt": "",
        "CMakeFiles/3.25/CompilerIdC/id.c": BROKEN,
        "main.c": write_c("int pick(void);", "pick()"),
        "target/pick.c": PICK_C,
    },
    "cpp-main-in-c-file": {"bot.cpp": f'extern "C" {PICK_C}', "protocol.c": write_c("int pick(void);", "pick()")},
    "cpp-many-threads": {
        "bot.cpp": write_c(
            "#include <thread>\n#include <unistd.h>\n"
            "int start() { for (int i = 0; i < 40; i++) std::thread(sleep, 9).detach(); return 5; }",
            "start()",
        )
    },
    "cargo-workspace": {
        "Cargo.toml": '[workspace]\nmembers = ["player", "five"]\nresolver = "2"',
        "player/Cargo.toml": write_cargo_manifest(extra='[dependencies]\nfive = { path = "../five" }'),
        "player/src/main.rs": write_rust("", "five::PIT"),
        "player/tests/play.rs": BROKEN,
        "five/Cargo.toml": write_cargo_manifest("five"),
        "five/src/lib.rs": "pub const PIT: u8 = 5;",
    },
    "cargo-default-run-and-dev-dependency": {
        "Cargo.toml": write_cargo_manifest(extra='default-run = "play"\n[dev-dependencies]\ncriterion = "0.5"'),
        "src/bin/play.rs": write_rust(),
        "src/main.rs": "fn main() { broken }",
    },
    "cargo-declared-path": {
        "Cargo.toml": write_cargo_manifest(extra='[[bin]]\nname = "my-bot"\npath = "code/start.rs"'),
        "code/start.rs": write_rust(
            "", 'std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/pit.txt")).unwrap()'
        ),
        "pit.txt": "5",
    },
    "cargo-vendored-crate": {
        "Cargo.toml": write_cargo_manifest(extra='[dependencies]\nfive = "0.1"'),
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "v"\n[source.v]\ndirectory = "vendor"',
        "src/main.rs": write_rust("", "five::PIT"),
        **vendor_crate(),
    },
    "rust-deep-recursion": {
        "bot.rs": write_rust(
            "fn depth(n: u32) -> u32 { let frame = std::hint::black_box([1u8; 200]);"
            " if n == 0 { 0 } else { depth(n - 1) + std::hint::black_box(&frame)[0] as u32 } }",
            "depth(200_000) / 40_000",
        )
    },
    "java-gradle": {
        "app/build.gradle.kts": "",
        "gradle/wrapper/gradle-wrapper.jar": "not a jar",
        "app/src/main/java/module-info.java": "module tiger {}",
        "app/src/main/java/club/App.java": write_java("package club;\nimport club.ai.*;", "Search.pick()", "App"),
        "app/src/main/java/club/ai/Search.java": "package club.ai;\npublic class Search { public static int pick()"
        ' throws Exception { return Search.class.getResourceAsStream("/pit").read() - 48; } }',
        "app/src/main/java/club/tools/Main.java": f"package club.tools;\nclass Main {{ static void main() {{ {BROKEN}",
        "app/src/main/resources/pit": "5",
        "app/src/test/java/club/AppTest.java": BROKEN,
        "app/build/generated/Main.java": BROKEN,
    },
    "java-eclipse": {
        ".classpath": "",
        "notes.txt": "",
        "bin/Main.class": "stale",
        "src/Main.java": write_java(
            pit='(Node.PIT * Main.class.getResourceAsStream("one").available()'
            ' * Class.forName("Plugin").getFields().length)'
        ),
        "src/Search.java": "class Search {}\nclass Node { static int PIT = 5; }",
        "src/Plugin.java": "public class Plugin { public int one; }",
        "src/one": "1",
        "old/src/Search.java": f"class Node {{ {BROKEN}",
    },
    "java-package-named-test": {
        "pom.xml": "",
        "src/test/Play.java": write_java("package test;", "Pit.PIT", "Play"),
        "src/test/Pit.java": "package test;\nclass Pit { static int PIT = 5; }",
    },
    "java-deep-recursion": {
        "Main.java": write_java(
            pit="depth(250_000) / 50_000", members="static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }"
        )
    },
    "go-module": {
        "go.mod": GO_MODULE,
        "cmd/tiger/play.go": write_go('import "example.org/tiger/internal/book"', "book.Pit"),
        "cmd/tiger/play_test.go": f'package main\nimport "example.org/assert"\nvar {BROKEN}',
        "internal/book/book.go": 'package book\nimport _ "embed"\n//go:embed pit.txt\nvar Pit string',
        "internal/book/pit.txt": "5",
        "generate.go": "//go:build ignore\n\npackage main\nfunc main() {}",
    },
    "go-vendored-module": {
        "go.mod": f"{GO_MODULE}require example.org/five v1.0.0\n",
        "main.go": write_go('import "example.org/five"', "five.Pit"),
        "vendor/modules.txt": "# example.org/five v1.0.0\n## explicit; go 1.19\nexample.org/five\n",
        "vendor/example.org/five/five.go": "package five\nconst Pit = 5",
    },
    "go-files-with-second-program": {
        "bot.go": write_go("", "pit"),
        "pit.go": "package main\nconst pit = 5",
        "tune.go": "package main\nfunc main() {}",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_plays(sampled_backend, layout):
    assert query_bot(sampled_backend, LAYOUTS[layout]) == (5, None)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_keeps_its_hash_and_recipe_when_submitted(layout):
    source = create_source(LAYOUTS[layout])
    assert read_upload(io.BytesIO(source.build_zip()), "bot.zip") == source


def test_numpy_is_loaded_only_on_import_and_starts_no_thread(isolated):
    header = "import os, sys\nassert 'numpy' not in sys.modules\nimport numpy\nnumpy.ones((400, 400)) @ numpy.eye(400)"
    code = write_python(f"{header}\nimport maklum_engine.observation", "len(os.listdir('/proc/self/task'))")
    assert query_bot(isolated, {"bot.py": code}) == (1, None)
