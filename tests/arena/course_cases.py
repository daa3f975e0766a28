"""Collects each feature's `course_access.py`: its `CASES`, and optionally `add_samples(sample, run_pending_jobs)`."""

from importlib import import_module
from importlib.util import find_spec

from tests.arena.sample_course import build_sample_course

_FEATURES = "bots", "ladders", "teams", "tournaments", "rosters", "assignments", "gradebook", "similarity", "editor"
_MODULE_NAMES = [f"tests.arena.{feature}.course_access" for feature in (*_FEATURES, "courses")]
MODULES = [import_module(name) for name in _MODULE_NAMES if find_spec(name)]
COURSE_CASES = [case for module in MODULES for case in module.CASES]


def build_full_sample_course(run_pending_jobs):
    """The sample course after every feature has added its rows."""
    sample = build_sample_course()
    for module in MODULES:
        if hasattr(module, "add_samples"):
            module.add_samples(sample, run_pending_jobs)
    return sample
