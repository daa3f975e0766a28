"""Runs in each Python bot as `sitecustomize`: a bot has the standard library, the kit and the listed packages only.

A recipe may pass `-X maklum_path=DIRECTORIES`, the import roots, and `-X maklum_package=NAME`, the name of the
package whose contents are the working directory. This module imports only what is loaded at every start.
"""

import _thread
import os
import sys

_THREAD_STACK_BYTES = 8 << 20


class _PackageFinder:
    """The last finder, so it costs nothing for a module that exists elsewhere."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> object:
        if name == sys._xoptions.get("maklum_package"):
            from importlib.machinery import ModuleSpec
            from importlib.util import spec_from_file_location

            init_path = os.path.join(_ROOT, "__init__.py")  # noqa: PTH118
            spec = spec_from_file_location(name, init_path) if os.path.exists(init_path) else None  # noqa: PTH110
            spec = spec or ModuleSpec(name, None)
            spec.submodule_search_locations = [_ROOT]
            return spec
        for directory in os.environ.get("MAKLUM_PACKAGES", "").split(os.pathsep):
            parent, package = os.path.split(directory)
            if package == name:
                from importlib.machinery import PathFinder

                return PathFinder.find_spec(name, [parent])
        return None


_ROOT = os.getcwd()  # noqa: PTH109
sys.path[:] = [path for path in sys.path if not path.endswith(("site-packages", "dist-packages"))]
if isinstance(_roots := sys._xoptions.get("maklum_path"), str):
    sys.path += [os.path.normpath(f"{_ROOT}/{root}") for root in _roots.split(os.pathsep)]
sys.meta_path.append(_PackageFinder)  # type: ignore[arg-type]
if sys.platform == "linux":  # glibc would reserve the main thread's stack limit for each thread.
    _thread.stack_size(_THREAD_STACK_BYTES)
