# SPDX-License-Identifier: LGPL-2.1-or-later
"""How the calls of a connection and its datasets run, and how their failures come back."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from ._catalog import Catalog
from ._errors import Error
from ._task import Task

T = TypeVar("T")
Work = Callable[[Task], T]


def describe_failure(failure: Error) -> Any:
    """What errors="return" gives. The signatures describe the default, which raises."""
    return {"is_error": True, "error_message": str(failure)}


class Session:
    def __init__(self, catalog: Catalog, *, returns_errors: bool) -> None:
        self.catalog = catalog
        self._returns_errors = returns_errors
        self._given_warnings: set[str] = set()

    def new_task(self) -> Task:
        return Task(self._given_warnings)

    def _guard(self, work: Work[T]) -> Work[T]:
        def guarded(task: Task) -> T:
            with self.catalog.using(task):
                return work(task)

        return guarded

    def _fail(self, failure: Error) -> Any:
        if self._returns_errors:
            return describe_failure(failure)
        raise failure.with_traceback(None)  # the worker's frames say nothing to a user

    def get(self, work: Work[T]) -> T:
        """Always raises a failure: for properties and iteration, which cannot return one."""
        return self.new_task().run(self._guard(work))

    def call(self, work: Work[T]) -> T:
        try:
            return self.get(work)
        except Error as failure:
            return cast(T, self._fail(failure))

    async def call_async(self, work: Work[T]) -> T:
        try:
            return await self.new_task().run_async(self._guard(work))
        except Error as failure:
            return cast(T, self._fail(failure))
