"""The entry rules that a language file can name. Each computes the recipe of a new upload from its files."""

from maklum_sandbox.intake.planners.base import Planner
from maklum_sandbox.intake.planners.c import CPlanner
from maklum_sandbox.intake.planners.go import GoPlanner
from maklum_sandbox.intake.planners.java import JavaPlanner
from maklum_sandbox.intake.planners.node import NodePlanner
from maklum_sandbox.intake.planners.python import PythonPlanner
from maklum_sandbox.intake.planners.rust import RustPlanner
from maklum_sandbox.intake.project import Project

__all__ = ["PLANNERS", "Planner", "get_planner"]

PLANNERS: dict[str, type[Planner]] = {
    "file": Planner,
    "python": PythonPlanner,
    "node": NodePlanner,
    "c": CPlanner,
    "rust": RustPlanner,
    "java": JavaPlanner,
    "go": GoPlanner,
}


def get_planner(project: Project, entry: str) -> Planner:
    """Return the planner of the language that the bot with `entry` is in."""
    language = project.get_language(entry)
    assert language
    planner_class = PLANNERS[language.entry.rule]
    return planner_class(project, planner_class(project, language).select_language(entry))
