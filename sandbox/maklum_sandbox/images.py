"""Builds the Docker images that bots run in, one for each language. An image has a toolchain and no bot."""

import json
import shlex
from collections.abc import Callable, Iterable
from contextlib import closing
from importlib.metadata import PackageNotFoundError, version
from io import BytesIO

from maklum_engine.messages import Message
from maklum_sandbox.docker.client import ENGINE_ERRORS, create_client, get_image_name
from maklum_sandbox.isolated import CACHE_MOUNT, PACKAGES_MOUNT, PRECOMPILED_MOUNT, SCRATCH_CACHE
from maklum_sandbox.languages import LANGUAGES, Language
from maklum_sandbox.languages.commands import expand_text
from maklum_sandbox.sandbox import SandboxUnavailable

_INSTALL_SCRIPT = (
    "command -v {tool} || {{ mkdir -p /usr/share/man/man1 && apt-get update"
    " && apt-get install -y --no-install-recommends {packages} && rm -rf /var/lib/apt/lists/*; }}"
)


def build_images(
    languages: Iterable[str],
    base_image: str | None = None,
    on_output: Callable[[str], object] = lambda line: None,
    network: str | None = None,
) -> None:
    """Pass each line of build output to `on_output`, without its newline. Raise SandboxUnavailable on failure."""
    with closing(create_client()) as api:
        for language in (LANGUAGES[name] for name in languages):
            try:
                for event in api.build(
                    fileobj=BytesIO(build_dockerfile(language, base_image).encode()),
                    tag=get_image_name(language.name),
                    network_mode=network,
                    forcerm=True,
                    decode=True,
                ):
                    if "error" in event:
                        raise _build_image_error(language.title, event["error"])
                    for line in filter(None, event.get("stream", "").splitlines()):
                        on_output(line)
            except ENGINE_ERRORS as error:
                raise _build_image_error(language.title, str(error)) from error


def build_dockerfile(language: Language, base_image: str | None = None) -> str:
    """Each tool is installed in its own step, so that languages with a common tool share its layer."""
    scripts = [
        _INSTALL_SCRIPT.format(tool=shlex.quote(tool), packages=packages)
        for tool, packages in language.image_packages.items()
    ]
    scripts += filter(None, [language.image_setup])
    if language.python_packages:
        # pip runs in a temporary environment, as a base image need not have it.
        requirements = " ".join(map(_get_requirement, language.python_packages))
        scripts.append(
            "python3 -m venv /tmp/pip && /tmp/pip/bin/pip install --no-cache-dir --no-deps --only-binary :all:"
            f" --target {PACKAGES_MOUNT} {requirements} && rm -r /tmp/pip"
        )
    if language.cache_command:
        values = {"cache": SCRATCH_CACHE}
        variables = [f"{name}={expand_text(value, values)}" for name, value in language.environment.items()]
        command = shlex.join(["env", *variables, *shlex.split(language.cache_command)])
        scripts.append(
            f"mkdir {SCRATCH_CACHE} && {command} && mv {SCRATCH_CACHE} {CACHE_MOUNT} && chmod -R a+rX {CACHE_MOUNT}"
        )
    if language.precompile_script:
        command = shlex.join(["sh", "-ec", language.precompile_script])
        scripts.append(f"mkdir {PRECOMPILED_MOUNT} && cd {PRECOMPILED_MOUNT} && {command} && chmod -R a+rX .")
    # Perl creates the working directory. Every Debian image has it.
    checks = ["perl -e 1", *(shlex.join(shlex.split(command)) for command in language.self_test)]
    steps = (f"RUN {json.dumps(['sh', '-c', script])}" for script in [*scripts, " && ".join(checks)])
    return "\n".join([f"FROM {base_image or language.image}", *steps, ""])


def _get_requirement(package: str) -> str:
    """Pin the version that this installation has, so that a bot behaves alike in every sandbox."""
    try:
        return f"{package}=={version(package)}"
    except PackageNotFoundError:
        return package


def _build_image_error(language: str, reason: str) -> SandboxUnavailable:
    values = {"language": language, "reason": reason}
    return SandboxUnavailable(Message("The image for %(language)s could not be built: %(reason)s", values))
