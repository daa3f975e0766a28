"""Build results and limits. A build runs on untrusted input, so it is sandboxed too."""

import tempfile
from pathlib import Path

from maklum_sandbox import limits

# Two million integers: gcc needs several seconds and hundreds of MB. The tests lower the limits below that.
EXPENSIVE_SOURCE = f"""
#define EIGHT(...) {"__VA_ARGS__ " * 8}
int table[] = {{EIGHT(EIGHT(EIGHT(EIGHT(EIGHT(EIGHT(EIGHT(1,)))))))}};
int main(void) {{}}
"""


def test_compile_error_includes_compiler_output(any_backend):
    build, _, _ = any_backend.build_bot({"bot.c": "int main(void) { return missing; }"})
    assert str(build.failure).startswith("The bot did not compile. Fix line 1 of bot.c: ")
    assert "missing" in build.log
    assert "undeclared" in build.log


def test_successful_build_logs_warnings(any_backend):
    build, _, _ = any_backend.build_bot({"bot.c": "#warning example warning\nint main(void) {}"})
    assert build.failure is None
    assert "example warning" in build.log


def test_build_cannot_include_host_file(isolated):
    with tempfile.NamedTemporaryFile() as canary:
        Path(canary.name).write_text("#error the secret")
        Path(canary.name).chmod(0o644)
        build, _, _ = isolated.build_bot({"bot.c": f'#include "{canary.name}"\nint main(void) {{}}'})
    assert build.failure
    assert "No such file" in build.log
    assert "the secret" not in build.log


def test_build_over_time_limit_fails(isolated, monkeypatch):
    isolated.sandbox.list_languages()
    monkeypatch.setattr(limits, "BUILD_SECONDS", 0.2)
    build, _, _ = isolated.build_bot({"bot.c": EXPENSIVE_SOURCE})
    assert "took more than" in str(build.failure)


def test_build_over_memory_limit_fails(isolated, monkeypatch):
    monkeypatch.setattr(
        "maklum_sandbox.isolated.BUILD_LIMITS", limits.BUILD_LIMITS._replace(memory_mb=48, scratch_mb=8)
    )
    build, _, _ = isolated.build_bot({"bot.c": EXPENSIVE_SOURCE})
    assert "MB of memory" in str(build.failure)


def test_build_over_output_limit_fails(isolated, monkeypatch):
    isolated.sandbox.list_languages()
    monkeypatch.setattr(limits, "BUILD_OUTPUT_MB", 1)
    build, directory, _ = isolated.build_bot({"bot.c": "char table[4 << 20] = {1};\nint main(void) {}"})
    assert "MB of output" in str(build.failure)
    assert not any((directory / "built").iterdir())
