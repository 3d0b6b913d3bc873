"""`diff` of samples, on made-up traces with exact times. See support/profiles.py."""

import json
import random
from collections import Counter

from profiles import MS, Frame, Process, libc, write_trace


def app(name="app", **times):
    process = Process(name=name)
    for function, ms in times.items():
        process.run(ms, Frame("main", name), Frame(function, name))
    return process


def compare(furrow, before=None, after=None):
    for path, process in ("before", before), ("after", after):
        if process:
            write_trace(furrow, process, path=path)
    return json.loads(furrow("diff", "before", "after", "--format=json").stdout)


def changed(answer):
    return [(r["name"], r["verdict"], r["cause"]) for r in answer["functions"] if r["matters"]]


def test_it_names_what_gained_and_lost_time_in_a_run_with_no_events(furrow):
    before = app("old", solve=500, log=200, rest=300)
    after = app("new", solve=1100, rest=320)
    after.add("lock", 300, Frame("main", "new"), Frame("save", "new"), libc("pthread_mutex_lock"))
    answer = compare(furrow, before, after)
    assert changed(answer) == [
        ("solve", "slower", "cpu"),
        ("save", "slower", "blocked"),
        ("log", "faster", "cpu"),
        ("main", "slower", "callees"),
        ("pthread_mutex_lock", "slower", "callees"),
    ]
    assert answer["functions"][0]["cpu_self"]["change_ns"] == 600 * MS
    assert answer["message"].endswith("most of all in 'solve'")
    lines = [
        " ".join(line.split()) for line in furrow("diff", "before", "after").stdout.split("\n")
    ]
    assert "+600 ms +120% 123 ms 500 ms more CPU new solve" in lines


def test_sampling_noise_is_no_change(furrow):
    chance, names = random.Random(1), [f"f{number}" for number in range(60)]
    weights = [1 / (rank + 1) for rank in range(60)]
    sides = [app(**Counter(chance.choices(names, weights, k=3000))) for _ in range(2)]
    answer = compare(furrow, *sides)
    assert max(abs(row["cpu_self"]["percent"] or 0) for row in answer["functions"]) > 50
    assert changed(answer) == []


def test_repeats_show_a_smaller_change_and_their_own_scatter(furrow):
    for number, unsteady in enumerate([100, 900, 200, 800]):
        write_trace(furrow, app(solve=1000, unsteady=unsteady), path=f"before/{number}")
        write_trace(furrow, app(solve=1100, unsteady=unsteady + 200), path=f"after/{number}")
    assert changed(compare(furrow)) == [("solve", "slower", "cpu")]


def stripped(*times):
    process = Process()
    for offset, ms in times:
        process.run(ms, libc("__libc_start_main"), Frame("", offset=offset))
    return process


def test_stripped_functions_that_moved_are_no_change(furrow):
    answer = compare(furrow, stripped((16, 900), (32, 100)), stripped((16, 100), (48, 900)))
    assert changed(answer) == []
    assert [row["module"] for row in answer["functions"] if row.get("pooled")] == ["app"]


def test_a_module_that_is_stripped_on_one_side_is_compared_whole(furrow):
    answer = compare(furrow, app(solve=500, log=200), stripped((16, 1000), (32, 200)))
    row = answer["functions"][0]
    assert (row["name"], row["cpu_self"]["change_ns"]) == ("[all functions]", 500 * MS)
    assert "solve" not in json.dumps(answer)


def test_idle_threads_are_no_change(furrow):
    before, after = app(solve=500), app(solve=1000)
    before.thread(101).add("socket", 500, "progress").thread(102).add("peers", 490, "pool")
    after.thread(101).add("socket", 1000, "progress").thread(102).add("peers", 490, "pool")
    after.run(200, "task")
    assert [name for name, _, _ in changed(compare(furrow, before, after))] == [
        "solve",
        "task",
        "main",
    ]


def test_samples_on_one_side_change_no_verdict(furrow):
    unsampled = Process().push("step")
    unsampled.now[100] = 500
    answer = compare(furrow, unsampled.pop(), Process().push("step").run(500, "main").pop())
    assert (answer["verdict"], answer["functions"], answer["warnings"]) == ("same", [], [])
    assert (answer["before"]["sampled_runs"], answer["after"]["sampled_runs"]) == (0, 1)
    assert "only the side after has samples" in furrow("diff", "before", "after").stdout
