"""Classes that serve both in `with` and as decorators."""

from __future__ import annotations

import contextlib
import functools
import inspect
from typing import Any, Callable, Iterator, TypeVar, cast

from . import _calls

_Function = TypeVar("_Function", bound=Callable[..., Any])


@contextlib.contextmanager
def _overlapping(name: bytes) -> Iterator[None]:
    started = _calls.rangeStart(name)
    try:
        yield
    finally:
        _calls.rangeStop(started)


class RoctxRange:
    """A range around a block, or around each call of a function, named after it by default.

    Coroutines and generators take turns on a thread and so do not nest. As a decorator of one, this
    makes a start/stop range that lasts until it is finished.
    """

    def __init__(self, msg: str | bytes | None = None) -> None:
        self.msg = msg
        self._name = None if msg is None else _calls._encoded(msg)

    def __enter__(self) -> int:
        return _calls._push(b"(no name)" if self._name is None else self._name)

    def __exit__(self, *exception: object) -> None:
        _calls._pop()

    def __call__(self, function: _Function) -> _Function:
        own_name = getattr(function, "__qualname__", type(function).__qualname__)
        name = _calls._encoded(own_name) if self._name is None else self._name

        def call(*args: Any, **kwargs: Any) -> Any:
            _calls._push(name)
            try:
                return function(*args, **kwargs)
            finally:
                _calls._pop()

        async def wait(*args: Any, **kwargs: Any) -> Any:
            with _overlapping(name):
                return await function(*args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Any:
            with _overlapping(name):
                return (yield from function(*args, **kwargs))

        wrapper: Callable[..., Any] = call
        if inspect.iscoroutinefunction(function):
            wrapper = wait
        elif inspect.isgeneratorfunction(function):
            wrapper = generate
        return cast(_Function, functools.wraps(function)(wrapper))


class RoctxProfiler(contextlib.ContextDecorator):
    """Resumes recording for a block or a call, and pauses it afterwards. For `record --paused`."""

    def __init__(self, tid: int = 0) -> None:
        self.tid = tid

    def __enter__(self) -> int:
        return _calls.profilerResume(self.tid)

    def __exit__(self, *exception: object) -> None:
        _calls.profilerPause(self.tid)
