"""The command reads the language files in the data directory."""

import shutil

from tests.sandbox.test_language_files import OPERATOR_DIRECTORY


def test_added_language_has_a_kit_that_passes_its_trial(maklum, tmp_path):
    shutil.copytree(OPERATOR_DIRECTORY, tmp_path / "data/languages")
    maklum.environment["MAKLUM_DATA"] = str(tmp_path / "data")
    maklum("new", "tiger", "--language", "perl")
    assert maklum.run_json("check", "tiger", "--rules", "maklum")["status"] == "ready"


def test_malformed_language_file_stops_a_command_and_a_site(maklum, tmp_path):
    (tmp_path / "tcl.toml").write_text('title = "Tcl"')
    maklum.environment |= {"MAKLUM_LANGUAGES": str(tmp_path), "MAKLUM_DATA": str(tmp_path / "data")}
    del maklum.environment["DJANGO_SETTINGS_MODULE"]
    for arguments in (["check", "kit"], ["scheduler"]):
        assert "tcl.toml is invalid: the key `tools` is missing" in maklum.run_expecting_error(*arguments)
