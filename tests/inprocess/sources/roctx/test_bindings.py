"""ROCTx from Fortran and from Python."""

import sys

from harness import COMPILERS, PROGRAMS, each_compiler, need, run


@each_compiler
def test_fortran(furrow, build, family):
    module = furrow("config", "--fortran-module").stdout.strip()
    strict = ["-std=f2003", "-Wall", "-Werror"] if family == "gcc" else []
    source = PROGRAMS / "dialects/with_module.f90"
    run(need(COMPILERS[family][".f90"]), *strict, module, source, *build.roctx)

    trace = furrow.record("./a.out")
    assert trace.recording.stdout == "2\n0\n"
    assert trace.outline() == ["padded", "." + "x" * 127, ".." + "y" * 128, "pad", ""]
    assert [mark["name"] for mark in trace.select("mark")] == [" leading blank", "gpu"]
    assert trace.select("thread")[0]["name"] == "boss"


def python(furrow, script, **options):
    return furrow.record(sys.executable, "-B", "-c", f"import roctx\nif True:{script}", **options)


def test_python_functions(furrow):
    script = r"""
        import threading
        roctx.nameOsThread("boss")
        print(roctx.rangePush("温"), roctx.rangePush(b"bytes"), roctx.rangePop(), roctx.rangePop())
        roctx.rangeStop(roctx.rangeStart("nul\0 and \udc80"))
        roctx.mark("mark")
        roctx.nameHipDevice("gpu", 3)
        print(roctx.rangePop(), roctx.getThreadId() == threading.get_native_id())
        try:
            roctx.rangePush(7)
        except TypeError as error:
            print(error)
    """
    trace = python(furrow, script)
    assert trace.recording.stdout == "0 1 1 0\n-1 True\na name must be str or bytes, not int\n"
    assert trace.outline() == ["温", ".bytes", r"nul\x00 and \udc80"]
    assert [mark.get("args") for mark in trace.select("mark")] == [None, {"device": 3}]
    assert trace.select("thread")[0]["name"] == "boss"


def test_python_blocks_and_decorators(furrow):
    script = """
        import asyncio, contextlib
        @roctx.RoctxRange()
        def fail(depth):
            return fail(depth - 1) if depth else 1 / 0
        with contextlib.suppress(ZeroDivisionError), roctx.RoctxRange("block"):
            fail(1)

        @roctx.RoctxRange()
        def count():
            yield from range(3)
        @roctx.RoctxRange("task")
        async def task():
            await asyncio.sleep(0)
            roctx.mark("resumed")
            return sum(count())
        async def main():
            print(await asyncio.gather(task(), task()), fail.__name__)
        asyncio.run(main())
    """
    trace = python(furrow, script)
    assert trace.recording.stdout == "[3, 3] fail\n"
    assert trace.outline() == ["block", ".fail", "..fail", "task", "task", "count", "count"]
    for task, mark in zip(trace.select(name="task"), trace.select("mark"), strict=True):
        assert task["start_ns"] < mark["start_ns"] < task["end_ns"]


def test_python_resumes_for_a_block(furrow):
    script = """
        roctx.mark("before")
        with roctx.RoctxProfiler():
            roctx.mark("inside")
        roctx.mark("after")
    """
    assert [m["name"] for m in python(furrow, script, flags=["--paused"]).select("mark")] == [
        "inside"
    ]


def test_python_with_no_recording(furrow):
    path = {"PYTHONPATH": furrow("config", "--python-path").stdout.strip()}
    if furrow.build.sanitizers:
        path["LD_PRELOAD"] = run("gcc", "-print-file-name=libasan.so").stdout.strip()
    script = "import roctx; print(roctx.rangePush('a'), roctx.rangeStart('b'))"
    assert run(sys.executable, "-B", "-c", script, env=path).stdout == "0 1\n"
