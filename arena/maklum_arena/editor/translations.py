"""The translated messages of the editor's scripts."""

from django.utils.translation import gettext as _


def get_editor_translations() -> dict[str, str]:
    return {
        "code": _("Source code"),
        "saved": _("Saved"),
        "saving": _("Saving…"),
        "not_saved": _("Not saved"),
        "logged_out": _("Your login has ended"),
        "save_first": _("The draft is not saved, so it cannot be submitted. Close this dialog to see why."),
        "unreachable": _("The site cannot be reached. Check the connection."),
        "duplicate_file": _("The draft already has a file %(path)s."),
        "confirm_file_deletion": _("Delete %(path)s and its code permanently?"),
        "no_opponent": _("No bot that you can play has that name."),
        "queued": _("Waiting for a worker…"),
        "running": _("Running…"),
        "stopped": _("The run was stopped."),
        "pit": _("pit %(pit)s"),
        "no_pit": _("no choice"),
        "ms": _("%(ms)s ms"),
    }


def get_codemirror_phrases() -> dict[str, str]:
    """Keyed by CodeMirror's English text, in which `$` is a placeholder."""
    return {
        "Find": _("Find"),
        "Replace": _("Replace with"),
        "next": _("Next match"),
        "previous": _("Previous match"),
        "all": _("Select all matches"),
        "match case": _("Match case"),
        "regexp": _("Regular expression"),
        "by word": _("Whole words"),
        "replace": _("Replace"),
        "replace all": _("Replace all"),
        "close": _("Close the panel"),
        "current match": _("Current match"),
        "on line": _("on line"),
        "replaced $ matches": _("Replaced $ matches"),
        "replaced match on line $": _("Replaced the match on line $"),
        "Go to line": _("Go to line"),
        "go": _("Go to line"),
        "Completions": _("Completions"),
        "Control character": _("Control character"),
        "Selection deleted": _("Selection deleted"),
    }
