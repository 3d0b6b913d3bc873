"""Spends time in the ways that its arguments name, after the path of native.c's library."""

import ctypes
import gc
import multiprocessing
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator

native = ctypes.CDLL(sys.argv[1])


def spin(seconds: float = 0.05) -> None:
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for number in range(30_000):  # the hot line
            number * number


def passing(function: Callable[..., None]) -> Callable[..., None]:
    def wrapper(*arguments: object) -> None:
        function(*arguments)

    return wrapper


class Shape:
    def area(self) -> None:
        spin()

    class Part:
        @staticmethod
        @passing
        def größe() -> None:
            spin()


def 生成() -> Iterator[None]:  # noqa: N802
    yield spin()


async def awaited() -> None:
    spin()


async def awaiting() -> None:
    await awaited()


def descend(depth: int) -> None:
    descend(depth - 1) if depth else spin()


def called_back() -> None:
    native.native_first(150_000_000)
    spin()


def in_thread() -> None:
    spin()


def in_child() -> None:
    spin(0.2)


def calls() -> None:
    def inner() -> None:
        spin()

    inner()
    Shape().area()
    Shape.Part.größe()
    list(生成())
    list(awaiting().__await__())
    descend(500)
    callback = ctypes.CFUNCTYPE(None)(called_back)
    native.call_back(callback)
    native.call_back_in_thread(callback)
    for worker in (
        threading.Thread(target=in_thread),
        multiprocessing.get_context("fork").Process(target=in_child),
    ):
        worker.start()
        worker.join()


def builtins() -> None:
    numbers = [[number * 7919 % 100_003] for number in range(100_000)]
    sorted(numbers)
    for _ in range(8):
        gc.collect()


def first() -> None:
    native.native_first(10_000)


def second() -> None:
    native.native_second(30_000)


def brief_calls() -> None:
    end = time.thread_time() + 0.4
    while time.thread_time() < end:
        for _ in range(500):
            first()
            second()


def made_code() -> None:
    """Each function is likely to get the addresses that the last one had."""
    for number in range(100, 140):
        names = {"spin": spin}
        exec(f"def made_{number}(): spin(0.004)", names)
        names.popitem()[1]()


def waits() -> None:
    lock, rlock, event = threading.Lock(), threading.RLock(), threading.Event()
    condition = threading.Condition()
    items: queue.Queue[None] = queue.Queue()
    simple_items: queue.SimpleQueue[None] = queue.SimpleQueue()

    def on_lock() -> None:
        with lock:
            pass

    def on_rlock() -> None:
        rlock.acquire(timeout=50)

    def on_event() -> None:
        event.wait()

    def on_condition() -> None:
        with condition:
            condition.wait_for(event.is_set, 50)

    def on_queue() -> None:
        items.get()

    def on_simple_queue() -> None:
        simple_items.get()

    def on_join() -> None:
        threads[0].join()

    def on_gil() -> None:
        while not event.is_set():
            time.sleep(0.001)

    waiters = on_lock, on_rlock, on_event, on_condition, on_queue, on_simple_queue, on_join
    threads = [threading.Thread(target=each) for each in (*waiters, on_gil)]
    with lock, rlock:
        for thread in threads:
            thread.start()
        ctypes.PyDLL(None).usleep(400_000)  # which keeps the GIL
    event.set()
    items.put(None)
    simple_items.put(None)
    with condition:
        condition.notify()
    for thread in threads:
        thread.join()


for name in sys.argv[2:]:
    globals()[name]()
