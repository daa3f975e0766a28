"""Compiles plain Python functions with numba, and caches the machine code on disk."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.extending import register_jitable

# The functions do not allocate, and reference counting on their arrays would dominate their run time.
_JIT_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}


def compile_function[**P, R](
    function: Callable[P, R], source_modules: Sequence[ModuleType], example_arguments: Sequence[object]
) -> Callable[P, R]:
    """Compile `function` for the types of `example_arguments` only. It may call any function of `source_modules`."""
    for module in source_modules:
        _register_functions(module)

    # numba invalidates its cache only when the entry point's own file changes, but names the cache file after the
    # function, so the name includes a digest of all source modules.
    digest = hashlib.sha256("".join(map(inspect.getsource, source_modules)).encode()).hexdigest()
    entry_point = FunctionType(function.__code__, function.__globals__)
    entry_point.__qualname__ = f"{function.__name__}_{digest[:16]}"

    dispatcher = numba.njit(nogil=True, **_JIT_OPTIONS)(entry_point)
    with suppress(RuntimeError):  # No cache directory is writable, so each process compiles.
        dispatcher.enable_caching()
    dispatcher.compile(tuple(map(numba.typeof, example_arguments)))
    dispatcher.disable_compile()
    return dispatcher  # type: ignore[no-any-return]


@cache
def _register_functions(module: ModuleType) -> None:
    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__:
            register_jitable(**_JIT_OPTIONS)(function)
