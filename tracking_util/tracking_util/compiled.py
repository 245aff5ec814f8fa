"""Inner loops as plain Python, compiled by numba."""

import inspect
import zlib
from collections.abc import Callable
from enum import EnumType
from functools import cached_property, partial, update_wrapper
from types import CodeType
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile `function` at its first call with each set of argument types, and keep it on disk.

    That call takes seconds, so a node makes it before it is active. Indices are not checked, and
    a division by zero gives infinity or NaN. Import by name whatever it uses of another of our
    files: what is kept is renewed when one of those changes.
    """
    return cast(F, update_wrapper(_Compiled(function), function))


class _Compiled:
    """Imports numba only when it is needed: most processes import our modules for settings."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        compiler = partial(numba.njit, self._function, nogil=True, error_model="numpy")
        try:
            # numba names its file after this, and looks only at the function's own source.
            self._function.__qualname__ += f"_{self._imported:08x}"
            return compiler(cache=True)
        except (RuntimeError, OSError):  # there is no folder to write to, or no source file
            return compiler()

    @cached_property
    def _source(self) -> str:
        return inspect.getsource(self._function)

    @cached_property
    def _imported(self) -> int:
        """A checksum of the constants, types and compiled functions that are compiled into it."""
        known = self._function.__globals__
        names = sorted(_names(self._function.__code__) & {*known} - {self._function.__name__})
        used = [*(known[name] for name in names), *self._function.__annotations__.values()]
        return zlib.crc32(repr([_content(value) for value in used]).encode())

    @property
    def _numba_type_(self) -> Any:
        """Lets one compiled function call another."""
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._dispatcher(*arguments, **named)


def _names(code: CodeType) -> set[str]:
    inner = (_names(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)


def _content(value: Any) -> object:
    if isinstance(value, _Compiled):
        return value._source, value._imported
    if isinstance(value, EnumType):
        return list(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    return getattr(value, "_fields", None) if callable(value) else value
