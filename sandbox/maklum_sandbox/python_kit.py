"""What a Python bot can import beyond the standard library: modules of maklum_engine, and the language's packages."""

import importlib.util
import io
import marshal
import zipfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import maklum_engine

PACKAGES_VARIABLE = "MAKLUM_PACKAGES"
"""The environment variable that lists the package directories. `bot_sitecustomize` reads it."""

_MODULES = ("__init__", "kit", "observation", "position", "protocol", "rules", "sowing")
_UNCHECKED_HASH = (1).to_bytes(4, "little")  # PEP 552: the bytecode is valid regardless of file timestamps.


@cache
def read_kit_sources() -> dict[str, bytes]:
    package = Path(maklum_engine.__file__).parent
    modules = {f"maklum_engine/{name}.py": (package / f"{name}.py").read_bytes() for name in _MODULES}
    return {"sitecustomize.py": Path(__file__).with_name("bot_sitecustomize.py").read_bytes(), **modules}


@cache
def build_kit_archive() -> bytes:
    """Return a precompiled zip, so that each start copies one file. Another Python version uses its sources."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, source in read_kit_sources().items():
            code = compile(source, name, "exec", dont_inherit=True, optimize=0)
            header = importlib.util.MAGIC_NUMBER + _UNCHECKED_HASH + importlib.util.source_hash(source)
            archive.writestr(zipfile.ZipInfo(name), source)
            archive.writestr(zipfile.ZipInfo(f"{name}c"), header + marshal.dumps(code))
    return buffer.getvalue()


def find_package_directories(names: Iterable[str]) -> list[Path]:
    """Return the directories of those of the packages `names` that this interpreter has, without importing them."""
    specs = map(importlib.util.find_spec, names)
    return [Path(spec.origin).parent for spec in specs if spec and spec.origin and spec.submodule_search_locations]
