"""Real PyTorch, in loops with one fault each."""

import json

import pytorch

SCRIPT = pytorch.SCRIPTS / "loops.py"


def line_with(comment: str) -> str:
    lines = SCRIPT.read_text().splitlines()
    return f"loops.py:{next(at for at, text in enumerate(lines, 1) if text.endswith(comment))}"


def diagnose(furrow, *flags) -> dict:
    return json.loads(furrow("diagnose", "trace", "--format=json", "--threshold=0", *flags).stdout)


def finding_in(diagnosis: dict, kind: str) -> dict:
    (finding,) = (each for each in diagnosis["findings"] if each["kind"] == kind)
    return finding


def test_each_fault_is_named(furrow):
    starved = "workers", "no_workers", "pool", "prefetcher"
    names = *starved, "mended", "idle_pool", "shapes", "garbage"
    trace = furrow.record(pytorch.python(), SCRIPT, *names, flags=["--sample-rate=500"])
    pids = json.loads(trace.recording.stdout)
    found = {name: diagnose(furrow, f"--pid={pid}") for name, pid in pids.items()}
    assert {name: each["step"]["count"] for name, each in found.items()} == dict.fromkeys(names, 20)

    for name in starved:
        finding = finding_in(found[name], "input_starvation")
        assert finding["function"] == "Slow.__getitem__", name
        assert "There it mostly sleeps." in finding["evidence"], name
        assert ("has no workers" in " ".join(finding["evidence"])) == (
            name in ("no_workers", "pool")
        )
    pipes = [each for each in found["workers"]["findings"] if each["kind"] == "io_wait"]
    lost_ns = finding_in(found["workers"], "input_starvation")["lost_ns"]
    assert sum(each["lost_ns"] for each in pipes if each["function"] == "train") < lost_ns / 4

    mended = found["mended"]
    parts = mended["step"]["training"]["steady"]["parts"]
    assert parts["data_ns"] < parts["forward_ns"] / 2
    product = mended["operators"][0]
    assert (product["name"], product["lines"][0]["source"]) == (
        "aten::mm",
        line_with("the product"),
    )

    serial = finding_in(found["idle_pool"], "serial_section")
    assert serial["function"] == "idle_pool.<locals>.load"

    training = found["shapes"]["step"]["training"]
    assert training["recompiling"]["count"] == 3
    assert finding_in(found["shapes"], "recompilation")["function_source"] == line_with("the call")
    causes = {each["index"]: each["cause"] for each in found["shapes"]["step"]["outliers"]}
    assert causes.items() >= dict.fromkeys((6, 11, 16), "compilation").items()

    causes = {each["index"]: each["cause"] for each in found["garbage"]["step"]["outliers"]}
    assert causes.items() >= dict.fromkeys((8, 16), "garbage collection").items()
    finding = finding_in(found["garbage"], "garbage_collection")
    assert finding["function_source"] == line_with("the collection")


def test_a_stripped_interpreter_tells_when_it_collects(furrow):
    script = """if True:
        import gc, time
        def collect(): gc.collect()
        def count(): sum(range(1_000_000))
        objects = [[] for _ in range(300_000)]
        while time.process_time() < 1: collect(), count()"""
    furrow.record("/usr/bin/python3", "-c", script, flags=["--sample-rate=500"])
    rows = json.loads(furrow("summary", "trace", "--format=json").stdout)["functions"]
    totals = {row["name"]: row["cpu_total_ns"] for row in rows}
    assert totals["collect"] / 2 < totals["[garbage collection]"]
    assert (
        totals["[garbage collection]"]
        < totals["collect"] + totals["count"] / 2 + totals["<listcomp>"]
    )
