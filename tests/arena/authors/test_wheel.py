"""The wheel that a site serves to authors."""

import io
import tomllib
import zipfile
from email import message_from_bytes

import pytest
from packaging.requirements import Requirement
from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename

from maklum_arena.authors.wheel import build_wheel
from tests.requirements import ROOT

LOCKED_PACKAGES = {package["name"]: package for package in tomllib.loads((ROOT / "uv.lock").read_text())["package"]}
PLATFORMS = {
    "Intel Mac": ("darwin", "x86_64", list(mac_platforms((15, 0), "x86_64"))),
    "Apple silicon": ("darwin", "arm64", list(mac_platforms((15, 0), "arm64"))),
    "Windows on Arm": ("win32", "ARM64", ["win_arm64"]),
    "Windows": ("win32", "AMD64", ["win_amd64"]),
}


def read_requirements():
    archive = zipfile.ZipFile(io.BytesIO(build_wheel().content))
    (path,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
    return list(map(Requirement, message_from_bytes(archive.read(path)).get_all("Requires-Dist")))


def resolve_package_names(environment):
    """The wheel's dependencies on a platform, and theirs as the lock file lists them."""
    pending = [item for item in read_requirements() if not item.marker or item.marker.evaluate(environment)]
    names = set()
    while pending:
        name = pending.pop().name
        names.add(name)
        for dependency in LOCKED_PACKAGES[name].get("dependencies", []):
            requirement = Requirement(f"{dependency['name']}; {dependency.get('marker', 'os_name != ""')}")
            if requirement.name not in names and requirement.marker.evaluate(environment):
                pending.append(requirement)
    return names


@pytest.mark.parametrize("minor_version", [14, 15])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_dependency_has_a_wheel_and_numba_is_required_where_it_has_one(platform, minor_version):
    system, machine, platform_tags = PLATFORMS[platform]
    version = 3, minor_version
    environment = {"sys_platform": system, "platform_machine": machine, "python_version": f"3.{minor_version}"}
    tags = {
        *cpython_tags(version, [f"cp3{minor_version}"], platform_tags),
        *compatible_tags(version, None, platform_tags),
    }

    def has_wheel(name):
        filenames = (wheel["url"].rpartition("/")[2] for wheel in LOCKED_PACKAGES[name]["wheels"])
        return any(tags & parse_wheel_filename(filename)[3] for filename in filenames)

    names = resolve_package_names(environment)

    assert [name for name in names if not has_wheel(name)] == []
    assert ("numba" in names) == has_wheel("numba")
    assert names.isdisjoint({"django", "celery", "granian", "psycopg", "redis"})


def test_guide_links_to_current_wheel_and_old_url_names_the_fix(client, site):
    url = client.get("/api/v1/wheel").json()["url"]

    assert f"uv tool install {url}\n" in client.get("/write/").text
    assert client.get(url).getvalue() == build_wheel().content
    assert "The site was upgraded" in client.get("/wheels/maklum-0.0.1-py3-none-any.whl").text


def test_wheel_is_reproducible():
    assert build_wheel.__wrapped__() == build_wheel()
