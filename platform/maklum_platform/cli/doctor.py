"""`maklum doctor`: tests the sandbox, its limits and the languages on this host."""

from typing import Annotated

import typer

from maklum_platform.cli import options
from maklum_platform.cli.terminal import CommandError, print_json, print_output, print_table, show_progress
from maklum_sandbox.backend_names import SandboxName


def check_host(
    sandbox_name: Annotated[SandboxName, typer.Option("--sandbox", help="The sandbox to test.")] = SandboxName.AUTO,
    as_json: options.JsonOption = False,
) -> None:
    """Test the sandbox, each limit and each language on this machine."""
    from maklum_platform.cli.local_bots import clean_up_on_signals, open_local_sandbox
    from maklum_platform.starter_kits import read_kit
    from maklum_sandbox.doctor import Finding, run_checks
    from maklum_sandbox.languages import LANGUAGES

    clean_up_on_signals()
    findings = []
    try:
        sandbox = open_local_sandbox(sandbox_name)
    except CommandError as error:
        findings.append(Finding("Sandbox", False, str(error)))
        sandbox = open_local_sandbox(SandboxName.NONE)
    kits = {language: read_kit(language) for language in LANGUAGES if LANGUAGES[language].kit}
    with sandbox, show_progress("Testing the sandbox") as update_progress:
        sandbox.remove_orphans()
        languages = sandbox.list_languages()
        for finding in run_checks(sandbox, kits):
            findings.append(finding)
            update_progress(None, f"Tested: {finding.subject}")

    # A language that is not installed is reported as absent, and does not fail the command.
    absent_titles = {language.title for name, language in LANGUAGES.items() if name not in languages}
    is_healthy = all(finding.ok or finding.subject in absent_titles for finding in findings)
    if as_json:
        results = [{"subject": finding.subject, "ok": finding.ok, "detail": finding.detail} for finding in findings]
        print_json({"ok": is_healthy, "sandbox": sandbox.name, "languages": languages, "findings": results})
    else:
        print_output(f"Sandbox: {sandbox.name}")
        rows = []
        for finding in findings:
            status = "ok" if finding.ok else "absent" if finding.subject in absent_titles else "FAILED"
            rows.append((status, finding.subject, finding.detail))
        print_table(rows, min_widths=(6, 13))
    if not is_healthy:
        raise typer.Exit(1)
