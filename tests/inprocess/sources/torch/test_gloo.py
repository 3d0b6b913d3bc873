"""Jobs of real PyTorch on Gloo: their collectives, stragglers and hangs."""

import json
import re
from collections import Counter
from pathlib import Path

import pytorch
from findings import without_contention
from harness import PATIENCE_S, wait_until
from page_data import Page


def diagnosis_of(furrow, *options):
    text = furrow("diagnose", "trace", "--format=json", *options).stdout
    return without_contention(json.loads(text))


def story(finding):
    return re.sub(r" [\d.]+ [mun]?s\b", "", " ".join(finding["evidence"]))


def test_a_straggler_under_torchrun(furrow):
    launcher = pytorch.python(), "-m", "torch.distributed.run", "--standalone"
    trace = furrow.record(*launcher, "--nproc-per-node=2", pytorch.SCRIPTS / "late_rank.py")
    diagnosis = diagnosis_of(furrow)
    first = diagnosis["findings"][0]
    assert (first["kind"], first["ranks"], first["function"]) == ("straggler", [1], "prepare")
    assert "gloo" not in str([each["where"] for each in diagnosis["findings"]])
    assert (diagnosis["efficiency"]["basis"], diagnosis["efficiency"]["ranks"]) == ("ranks", 2)
    assert diagnosis["job"]["unfinished_ranks"] == []
    assert diagnosis["job"]["collectives"]["partial"] == 0
    step = json.loads(furrow("diagnose", "trace", "--format=json", "--rank=0").stdout)["step"]
    parts = step["training"]["steady"]["parts"]
    assert (step["count"], max(parts, key=parts.get)) == (40, "communication_ns")

    starts = trace.select(name="init_process_group")
    ends = [line["end_ns"] for line in trace.select(domain="torch")]
    assert diagnosis["duration_ns"] <= max(ends) - min(line["start_ns"] for line in starts)
    gradients = trace.select("mark", name="collective: all_reduce")
    assert Counter(line["args"]["bytes"] for line in gradients) == {4 * (8 * 4 + 4): 2 * 40}
    furrow("report", "trace", "-o", "report.html")
    assert Page(Path("report.html").read_text()).overview["traffic"]["ranks"] == 2


def play_scenes(furrow):
    """Returns the ranks' processes by scene, and what `status` said of the scenes that hang."""
    pids, live = {}, {}

    def hangs(scene):
        options = [f"--pid={pid}" for pid in pids[scene]]
        found = json.loads(furrow("status", "trace", "--format=json", *options).stdout)["hangs"]
        return [each for each in found if each["kind"] == "deadlock" and each["ranks"] == [1]]

    with furrow.start(pytorch.python(), pytorch.SCRIPTS / "scenes.py") as recording:
        try:
            for line in recording.stdout:
                if not (told := re.search(r'\[".*\]\]', line)):
                    continue  # some versions of Gloo print too
                scene, pids[scene] = json.loads(told[0])
                if scene in ("differs", "sleeps"):
                    wait_until(lambda scene=scene: hangs(scene))
                    (live[scene],) = hangs(scene)
                    print(file=recording.stdin, flush=True)
        finally:
            recording.communicate(timeout=PATIENCE_S)
    return pids, live


def check_kinds(trace, pids):
    marks = [line for line in trace.select("mark") if line["pid"] in pids]
    members, told = {}, {}
    for line in marks:
        group = line["args"].get("communicator")
        if line["op"] == "communicator":
            members.setdefault(group, []).append(pids.index(line["pid"]))
        if line["op"] == "collective":
            sizes = [line["args"][key] for key in ("sequence", "bytes", "received_bytes", "size")]
            told.setdefault(group, Counter())[line["name"].split()[1], *sizes] += 1
    assert sorted(map(sorted, members.values())) == [[0, 1], [0, 1], [0, 1, 2], [1, 2]]
    world = [
        ("broadcast", 0, 400, 400, 3),
        ("all_reduce", 1, 400, 400, 3),
        ("all_gather", 2, 8, 24, 3),
        ("barrier", 3, 0, 0, 3),
    ]
    for group, ranks in members.items():
        wanted = world if len(ranks) == 3 else [("all_reduce", 0, 40, 40, 2)]
        assert told[group] == dict.fromkeys(wanted, len(ranks))
    assert [line["pid"] for line in trace.select(name="recv")] == [pids[1]]


def test_scenes(furrow):
    pids, live = play_scenes(furrow)
    trace = furrow.open()
    check_kinds(trace, pids["kinds"])
    found = {
        scene: diagnosis_of(furrow, *(f"--pid={pid}" for pid in its)) for scene, its in pids.items()
    }

    # Each of DistributedDataParallel's buckets is waited for.
    begun, done = (
        Counter(
            (line["pid"], line["args"]["sequence"])
            for line in trace.select("mark", op=op)
            if line["pid"] in pids["even"]
        )
        for op in ("join", "collective")
    )
    assert begun == done and len(done) > 3 * 19 * 4
    assert found["even"]["job"]["collectives"] == {"whole": len(done) // 3, "partial": 0}
    spans = [line for line in trace.select(op="asynchronous") if line["pid"] in pids["even"]]
    assert len(spans) == len(done)
    assert "straggler" not in [each["kind"] for each in found["even"]["findings"]]

    slow = found["computes"]["findings"][0]
    assert (slow["kind"], slow["ranks"], slow["function"]) == ("straggler", [2], "multiply")

    waiting = (
        "Ranks 0,2 have waited in all_reduce, for rank 1 in collective 2 of the group of ranks 0-2"
    )
    stories = {
        "killed": f"{waiting}, until that failed. Rank 1: ended; its last call was all_reduce.",
        "exits": f"{waiting}, until that failed. Rank 1: ended; its last call was all_reduce.",
        "sleeps": f"{waiting}. Rank 1: busy or blocked; its last call was all_reduce.",
        "differs": "is all_reduce on ranks 0,2, and barrier on rank 1.",
    }
    for scene, ending in stories.items():
        first = found[scene]["findings"][0]
        assert (first["kind"], first["ranks"]) == ("deadlock", [1]), scene
        assert story(first).endswith(ending), scene
    assert found["sleeps"]["findings"][0]["function"] == "oversleep"
    assert set(live) == {"differs", "sleeps"}

    # A wait that throws has ended.
    after = [line for line in trace.select(name="aten::zeros") if line["pid"] == pids["killed"][0]]
    assert after[-1]["depth"] == 0 and not trace.summary["misuse"]
