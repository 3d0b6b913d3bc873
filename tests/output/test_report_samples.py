"""The samples that `furrow report` puts into its page."""

from collections import Counter

from page_data import activity, report

MS = 1_000_000


def groups_of(page):
    """Milliseconds by activity, for each title."""
    samples, groups = page.overview["samples"], {}
    for group in samples["groups"]:
        times = groups[group["title"]] = Counter()
        for code, ns in zip(group["activities"], group["ns"], strict=True):
            times[activity(samples, code)] += ns
    return {title: {key: ns / MS for key, ns in times.items()} for title, times in groups.items()}


def test_functions_are_those_of_the_summary(furrow, made_up):
    rows = made_up("plain").summary["functions"]
    listed = report(furrow).overview["samples"]["functions"]
    idle = {"poll", "start_thread", "pthread_cond_wait"}
    assert {
        (each["name"], each["module"]): (each["self_ns"], each["total_ns"], each["blocked_ns"])
        for each in listed
    } == {
        (row["name"], row["module"]): (
            row["cpu_self_ns"],
            row["cpu_total_ns"],
            0 if row["name"] in idle else row["blocked_total_ns"],
        )
        for row in rows
    }


def test_idle_waits_are_apart_and_ranks_have_their_own_stacks(furrow, made_up):
    made_up("plain")
    page = report(furrow)
    groups = groups_of(page)
    assert groups["Idle threads"] == {
        "poll;[socket]": 1000,
        "start_thread;pthread_cond_wait;[peers]": 2000,
    }
    assert sum(groups["All threads"].values()) == 2000
    assert [groups[f"rank {rank}"]["main;solve;dot;[running]"] for rank in (0, 1)] == [500, 200]
    assert groups["rank 1: app (100)"] == groups["rank 1"]
    assert [(t.get("rank"), t["tid"], "idle" in t) for t in page.overview["threads"]] == [
        (0, 100, False),
        (0, 101, True),
        (1, 100, False),
        (1, 101, True),
        (None, 99, True),
    ]


def test_states_follow_a_threads_ranges_and_obey_the_filter(furrow, made_up):
    made_up("annotated")
    page = report(furrow, "--rank=1", "--from=10.5ms", "--to-time=85ms")
    boxes = page.boxes()
    assert [(box.thread, box.row, box.name) for box in boxes.all] == [(0, 0, "solving")]
    assert [(b.row, b.start / MS, b.end / MS, b.name) for b in boxes.states if b.thread == 0] == [
        (1, 10, 30, "main;solve;dot;[running]"),
        (1, 30, 60, "main;MPI_Barrier;[spinning]"),
        (1, 60, 80, "main;load;read;[file]"),
        (1, 80, 85, "main;load;[ready]"),
    ]
    inside = groups_of(report(furrow, "--name=solving"))["All threads"]
    assert inside == {"main;solve;[running]": 200, "main;solve;dot;[running]": 700}


def test_a_huge_profile_is_cut_and_keeps_all_its_time(furrow, made_up):
    made_up("huge")
    page = report(furrow)
    samples, groups = page.overview["samples"], groups_of(page)
    assert page.size < 7_000_000 and len(samples["functions"]) < samples["all_functions"]
    assert sum(len(group["ns"]) for group in samples["groups"]) <= 70_000
    assert len(groups) == 1 + 256 + 64
    everyone = groups.pop("All threads")
    assert round(sum(everyone.values())) == 300 * 1000
    assert {round(sum(times.values())) for times in groups.values()} == {1000}
    assert "main;recursive;[running]" in everyone
    (deep,) = (path for path in everyone if path.endswith("[deeper calls];deepest;[running]"))
    assert deep.count(";") == 202
