"""Inner loops as plain Python, compiled by numba."""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile `function` at its first call with each set of argument types, and keep it on disk.

    That call takes seconds, so a node makes it before it is active. Indices are not checked, and
    a division by zero gives infinity or NaN. What is kept is renewed only when the function's own
    file changes, although it holds the constants and compiled functions of other files too.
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
            return compiler(cache=True)
        except RuntimeError:  # neither the package's folder nor the user's cache can be written
            return compiler()

    @property
    def _numba_type_(self) -> Any:
        """Lets one compiled function call another."""
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._dispatcher(*arguments, **named)
