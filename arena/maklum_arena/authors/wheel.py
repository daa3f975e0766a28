"""Builds the wheel of the `maklum` command for authors from the site's own installation, without the server."""

import hashlib
import io
import re
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from functools import cache
from importlib import metadata, resources
from pathlib import Path
from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils import translation

from maklum_arena.replays.viewer.standalone_page import render_standalone_page

DISTRIBUTION = "maklum"
_PACKAGES = "maklum_engine", "maklum_sandbox", "maklum_platform"
_NOT_WINDOWS_ON_ARM = "platform_machine != 'ARM64'"
_NOT_INTEL_MAC = "(sys_platform != 'darwin' or platform_machine != 'x86_64')"
_DEPENDENCY_MARKERS = {
    **dict.fromkeys(["docker", "httpx", "numpy", "platformdirs", "pydantic", "pygments", "pyseccomp"], ""),
    **dict.fromkeys(["rich", "scipy", "typer"], ""),
    # These have no wheel for some platforms, where an installer would try to compile them.
    "numba": f"; {_NOT_INTEL_MAC} and ({_NOT_WINDOWS_ON_ARM} or python_version < '3.15')",
    "rustworkx": f"; {_NOT_WINDOWS_ON_ARM}",
}


class Wheel(NamedTuple):
    filename: str
    content: bytes


def build_wheel_url(request: HttpRequest) -> str:
    return request.build_absolute_uri(reverse("wheel", args=[build_wheel().filename]))


@cache
def build_wheel() -> Wheel:
    """The version contains a digest of the files, so that an installer replaces the wheel of an older site."""
    files = dict(_read_package_files())
    with translation.override("en"):
        files["maklum_platform/replay_page.html"] = render_standalone_page().encode()
    distribution = metadata.distribution(DISTRIBUTION)
    headers = list(_build_metadata_headers(distribution))
    digest = hashlib.sha256(repr((headers, files)).encode()).hexdigest()[:8]
    version = f"{distribution.version}+site{digest}"
    info_directory = f"{DISTRIBUTION}-{version}.dist-info"
    info_files = {
        "METADATA": "\n".join(["Metadata-Version: 2.4", f"Name: {DISTRIBUTION}", f"Version: {version}", *headers, ""]),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: {DISTRIBUTION}\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        **{name: distribution.read_text(name) or "" for name in ("entry_points.txt", "licenses/LICENSE")},
    }
    files |= {f"{info_directory}/{name}": text.encode() for name, text in info_files.items()}
    return Wheel(f"{DISTRIBUTION}-{version}-py3-none-any.whl", _write_archive(files, f"{info_directory}/RECORD"))


def _read_package_files() -> Iterator[tuple[str, bytes]]:
    for package in _PACKAGES:
        directory = Path(str(resources.files(package)))
        for path in sorted(directory.rglob("*")):
            name = path.relative_to(directory.parent)
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
                yield name.as_posix(), path.read_bytes()


def _build_metadata_headers(distribution: metadata.Distribution) -> Iterator[str]:
    for field in ("Summary", "License-Expression", "License-File", "Requires-Python", "Provides-Extra"):
        yield from (f"{field}: {value}" for value in distribution.metadata.get_all(field, []))
    for requirement in distribution.requires or []:
        name = re.split(r"[^\w.-]", requirement)[0]
        if name in _DEPENDENCY_MARKERS or "extra ==" in requirement:
            yield f"Requires-Dist: {requirement}{_DEPENDENCY_MARKERS.get(name, '')}"


def _write_archive(files: dict[str, bytes], record_path: str) -> bytes:
    """The archive has no timestamps, so every process of a site serves the same bytes."""
    rows = [
        f"{name},sha256={urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},{len(content)}\n"
        for name, content in files.items()
    ]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (files | {record_path: "".join([*rows, f"{record_path},,\n"]).encode()}).items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
