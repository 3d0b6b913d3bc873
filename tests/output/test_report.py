"""The data that `furrow report` puts into its page."""

import json
import os
import shlex
from pathlib import Path

import pytest

from harness import TESTS
from page_data import Page, report

VARIED = """name-thread main push outer repeat 3 { push inner sleep 1 pop mark tick }
    start job thread { push helper pop stop 1 } pop push left-open"""


def stats_by_name(page):
    return {name["text"]: name["stats"] for name in page.overview["names"] if "stats" in name}


def assert_figures_match(page, summary):
    stats = stats_by_name(page)
    assert list(stats) == [row["name"] for row in summary["ranges"]]
    for row in summary["ranges"]:
        figures = stats[row["name"]]
        assert sum(figures.pop("histogram")) == row["count"]
        del figures["longest"]
        assert figures == {key: row[key] for key in figures}
        assert len(figures) == 10


def test_figures_are_those_of_the_summary(furrow):
    trace = furrow.play(VARIED)
    page = report(furrow)
    run = page.overview["run"]
    assert (run["ranges"], run["marks"], run["unfinished"]) == (7, 3, 1)
    assert (run["outcome"], run["complete"], run["filter"]) == ("Exited with status 0", True, "")
    assert page.overview["all_names"] == 5 and not page.overview["served"]
    texts = [name["text"] for name in page.overview["names"]]
    assert [[depth, texts[name], *rest] for depth, name, *rest in page.overview["flame"]] == [
        [row["depth"], row["name"], row["count"], row["total_ns"]]
        for row in trace.summarize("--tree")["ranges"]
    ]
    assert_figures_match(page, trace.summary)


@pytest.mark.parametrize("filters", [(), ("--name=inner",)])
def test_the_diagnosis_is_that_of_diagnose(furrow, filters):
    furrow.play("repeat 30 { push step push inner sleep 1 pop pop }")
    diagnosis = json.loads(furrow("diagnose", "trace", "--format=json", *filters).stdout)
    assert diagnosis["step"]["count"] >= 29
    assert report(furrow, *filters).overview["diagnosis"] == diagnosis


def test_boxes_are_the_exported_events(furrow):
    trace = furrow.play(VARIED, flags=["--no-sampling"])
    page = report(furrow)
    threads, boxes = page.overview["threads"], page.boxes()
    assert [(t["depth_rows"], t["span_rows"], t["mark_rows"]) for t in threads] == [
        (2, 1, 1),
        (1, 0, 0),
    ]
    assert threads[0]["name"] == "main" and boxes.resolution == 0

    origin = trace.select()[0]["start_ns"] - min(box.start for box in boxes.all)
    assert sorted(
        (threads[b.thread]["tid"], b.row, b.start + origin, b.end + origin, b.name, b.unfinished)
        for b in boxes.all
    ) == sorted(
        (
            line["tid"],
            line.get("depth", 3 if line["type"] == "mark" else 2),
            line["start_ns"],
            line.get("end_ns", line["start_ns"]),
            line["name"],
            line.get("unfinished", False),
        )
        for line in trace.select() + trace.select("mark")
    )
    run = page.overview["run"]
    assert all(run["from_ns"] <= box.start <= box.end <= run["to_ns"] for box in boxes.all)
    longest = max((box for box in boxes.all if box.name == "inner"), key=lambda box: box.busy)
    assert stats_by_name(page)["inner"]["longest"] == {"thread": 0, "start_ns": longest.start}


def test_only_what_is_named_after_an_address_has_a_place(furrow):
    furrow.play("push 'loop @ f (a.c:42)' pop")
    assert ["place" in name for name in report(furrow).overview["names"]] == [False]

    page = Page(furrow("report", TESTS / "traces/v1", "-o", "-").stdout)
    places = {name["text"]: name["place"] for name in page.overview["names"] if "place" in name}
    assert places
    for text, place in places.items():
        assert text == "{construct} @ {subject} ({source})".format(**place)


def test_the_page_is_given_the_parts_of_tracks_and_findings(furrow):
    overview = Page(furrow("report", TESTS / "traces/v5", "-o", "-").stdout).overview
    tracks = [thread for thread in overview["threads"] if "on_device" in thread]
    assert tracks
    for track in tracks:
        assert track["name"] == "{device}: {track}".format(**track["on_device"])
    findings = overview["diagnosis"]["findings"]
    assert any(overview["findings_about"])
    for finding, about in zip(findings, overview["findings_about"], strict=True):
        assert finding["where"].endswith(about)


def test_names_stay_text(furrow):
    names = ["</script><b>", "<!--<script>", "\"'\\&amp;", "\x01\x1b\n", "\u2028\u2029", "名前"]
    names += ["@BOXES@", "@OVERVIEW@"]
    words = [f"name-thread {name} push {name} pop" for name in map(shlex.quote, reversed(names))]
    furrow.play(" ".join(words))
    page = report(furrow)
    assert sorted(box.name for box in page.boxes().all) == sorted(names)
    assert page.overview["threads"][0]["name"] == names[0]
    assert not set("<\u2028\u2029") & set(page.scripts["overview"])


@pytest.mark.parametrize(
    "script, drawn",
    [("", []), ("mark only", ["only"]), ("push cut raise 9", ["cut"])],
)
def test_the_least_traces_give_a_page(furrow, script, drawn):
    furrow.play(script, flags=["--no-sampling"], status=None)
    page = report(furrow)
    assert [box.name for box in page.boxes().all] == drawn
    assert len(page.overview["threads"]) == len(drawn)


def test_a_damaged_trace_gives_what_is_left_and_says_so(furrow):
    furrow.play("push all repeat 100000 { push a pop } pop")
    stream = Path("trace/0.stream")
    data = bytearray(stream.read_bytes())
    data[len(data) // 2] ^= 0xFF
    stream.write_bytes(data)
    page = report(furrow)
    run = page.overview["run"]
    assert not run["complete"] and 0 < run["ranges"] < 100_000
    assert "damage" in {notice["severity"] for notice in page.overview["notices"]}
    assert sum(box.ranges for box in page.boxes().all) == run["ranges"]


def test_many_ranges_become_aggregates(furrow):
    trace = furrow.play("repeat 150000 { push a push b pop push c pop pop }")
    boxes = report(furrow).boxes()
    assert boxes.resolution > 0 and 50_000 < len(boxes.all) <= 400_000
    for total, field in ("count", "ranges"), ("total_ns", "busy"):
        drawn = sum(getattr(box, field) for box in boxes.all)
        assert drawn == sum(row[total] for row in trace.summary["ranges"])


def test_many_names_are_cut_to_those_with_most_time(furrow):
    trace = furrow.play("push all repeat 60000 { push @new pop } pop")
    page = report(furrow)
    rows = trace.summary["ranges"]
    assert page.overview["all_names"] == len(rows) > len(page.overview["names"])
    assert list(stats_by_name(page)) == [row["name"] for row in rows[:5000]]
    assert len(page.overview["flame"]) <= 20_000
    assert sum(count for _, _, count, _ in page.overview["flame"]) == page.overview["run"]["ranges"]
    assert None in {box.name for box in page.boxes().all}


def test_long_names_that_need_escaping_keep_the_page_small(furrow):
    furrow.play(" ".join(f"push {index}{'<' * 1000} pop" for index in range(1700)))
    page = report(furrow)
    assert page.size < 4_000_000 and page.overview["all_names"] >= 1700


def test_too_many_threads_and_levels_are_told_of(furrow):
    furrow.play(
        "repeat 2010 { thread { mark m } } repeat 10000 { push deep }", flags=["--no-sampling"]
    )
    overview = report(furrow).overview
    assert len(overview["threads"]) == 2000 and overview["threads"][0]["depth_rows"] == 64
    assert overview["undrawn"] >= 10_000 - 64
    assert any("leaves out the 11 threads" in notice["text"] for notice in overview["notices"])


def test_filters_choose_what_is_drawn(furrow):
    trace = furrow.play(VARIED)
    assert [thread["name"] for thread in report(furrow, "--thread=main").overview["threads"]] == [
        "main"
    ]
    assert {(box.name, box.row) for box in report(furrow, "--name=inner").boxes().all} == {
        ("inner", 0)
    }

    second = [box for box in report(furrow).boxes().all if box.name == "inner"][1]
    start, end = second.start + 10, second.end - 10
    window = [f"--from={start}ns", f"--to-time={end}ns"]
    page = report(furrow, *window)
    assert [box[2:5] for box in page.boxes().all] == [(start, end, "outer"), (start, end, "inner")]
    run = page.overview["run"]
    assert (run["from_ns"], run["to_ns"]) == (start, end) and "--from" in run["filter"]
    assert_figures_match(page, trace.summarize(*window))


def test_the_file_is_named_for_the_trace_and_written_whole_or_not_at_all(furrow):
    furrow.play("mark m")
    assert "wrote trace.html" in furrow("report", "./trace/").stderr
    assert Page(Path("trace.html").read_text()).overview["run"]["marks"] == 1
    assert "cannot write no/page" in furrow("report", "trace", "-o", "no/page", status=1).stderr
    assert "part of the trace" in furrow("report", "trace", "-o", "trace/0.stream", status=1).stderr
    furrow("report", "missing", status=1)
    assert sorted(os.listdir()) == ["trace", "trace.html"]
