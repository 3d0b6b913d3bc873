"""`furrow diagnose` on public traces from real GPUs, against figures worked out from their JSON."""

import json

import pytest

from harness import run
from mpi import OPEN_MPI

# Span, busy, collectives and exposed communication.
FIGURES = {
    "h100-bert": (3_907_825, 309_437, 0, 0),
    "h100-qwen": (49_652_832, 45_647_300, 0, 0),
    "vllm-graph": (10_743_181, 10_717_708, 0, 0),
    "mi300-resnet-rccl": (86_567_708, 84_002_056, 17, 55_625_224),
    "mi250-toy": (8_911_887, 149_042, 0, 0),
    "a100-simple-add": (16_025_575_000, 49_758_000, 0, 0),
    "a100-event-sync": (19_506_000, 372_000, 0, 0),
    "v100-steps": (480_029_179, 472_454_441, 0, 0),
    "thinned-rank-0": (1_222_847_000, 547_656_000, 10, 336_983_000),
    "thinned-rank-1": (1_231_186_000, 580_050_000, 10, 303_523_000),
}


def diagnose(furrow, path):
    return json.loads(furrow("diagnose", path, "--format=json", "--threshold=0").stdout)


def figures_of(device):
    fields = "total_ns", "busy_ns", "collectives", "exposed_communication_ns"
    return tuple(device[field] for field in fields)


@pytest.mark.parametrize("name", FIGURES)
def test_the_account_is_exact(furrow, real_traces, name):
    diagnosis = diagnose(furrow, real_traces / f"kineto/{name}.json.gz")
    (device,) = diagnosis["devices"]
    assert figures_of(device) == FIGURES[name]
    assert sum(device["idle_by_cause"].values()) == device["total_ns"] - device["busy_ns"]
    lost_ns = sum(finding["thread_ns"] for finding in diagnosis["findings"])
    assert 0 < lost_ns <= device["total_ns"] - device["computing_ns"]
    assert diagnosis["overhead"] is None


@pytest.mark.parametrize(("name", "lost_ns"), [("before", 34_461_000), ("after", 86_075_000)])
def test_a_wait_costs_the_host_its_lead(furrow, real_traces, name, lost_ns):
    """From SQL: the host's lateness after each wait that ends in a gap, up to its length."""
    first = diagnose(furrow, real_traces / f"nsight/two-gpus-{name}.sqlite")["findings"][0]
    assert first["kind"] == "host_synchronization"
    assert first["where"] == "cudaStreamSynchronize in aten::to"
    assert first["thread_ns"] == pytest.approx(lost_ns, rel=0.001)


def test_devices_that_take_turns(furrow, real_traces):
    diagnosis = diagnose(furrow, real_traces / "otf2/mi300-energy")
    efficiency = diagnosis["efficiency"]
    assert (efficiency["threads"], round(efficiency["load_balance"], 2)) == (2, 0.67)
    assert [finding["kind"] for finding in diagnosis["findings"]] == ["device_idle"] * 2


def test_shares_of_a_short_job_have_their_base(furrow, real_traces):
    text = furrow("diagnose", real_traces / "otf2/ping-pong-papi").stdout
    assert '"the run" is the 6.51 ms outside MPI_Init and MPI_Finalize' in text


def test_messages_that_a_file_lacks_are_not_zero(furrow, real_traces):
    file = real_traces / "nsight/saxpy-samples.sqlite"
    job = diagnose(furrow, file)["job"]
    assert (job["messages"], job["collectives"]) == (None, None)
    assert "Messages and collectives are unknown" in furrow("diagnose", file).stdout


def test_missing_launches_split_no_collective(furrow, real_traces):
    findings = diagnose(furrow, real_traces / "kineto/mi300-resnet-rccl.json.gz")["findings"]
    (exposed,) = (each for each in findings if each["kind"] == "exposed_communication")
    assert exposed["thread_ns"] == FIGURES["mi300-resnet-rccl"][3]
    assert "stream" not in exposed["advice"]


def test_missing_launches_leave_a_cause_unknown(furrow, real_traces):
    first = diagnose(furrow, real_traces / "kineto/h100-qwen.json.gz")["findings"][0]
    assert any("the cause is unknown" in sentence for sentence in first["evidence"])


def test_a_diff_counts_calls_over_the_steps_that_it_names(furrow, real_traces):
    files = (real_traces / f"kineto/{name}.json.gz" for name in ("v100-steps", "mi300-resnet-rccl"))
    text = furrow("diff", *files).stdout
    assert "Ranges, over 3 steps" in text
    assert f"{4350 * 3 // 5:,} -> 1,059" in text


def test_steps_are_the_profilers(furrow, real_traces):
    step = diagnose(furrow, real_traces / "kineto/v100-steps.json.gz")["step"]
    assert [point["index"] for point in step["series"]] == [101, 102, 103, 104, 105]


def test_two_ranks_with_no_mpi_are_judged_by_their_devices(furrow, real_traces):
    names = "thinned-rank-0", "thinned-rank-1"
    furrow("import", *(real_traces / f"kineto/{name}.json.gz" for name in names), "-o", "job")
    diagnosis = diagnose(furrow, "job")
    assert [figures_of(each) for each in diagnosis["devices"]] == [FIGURES[name] for name in names]
    assert diagnosis["job"] is None
    assert diagnosis["efficiency"]["basis"] == "devices"
    assert "exposed_communication" in {finding["kind"] for finding in diagnosis["findings"]}

    readers = *OPEN_MPI.launch(2), furrow.command
    shared = run(*readers, "diagnose", "job", "--format=json", "--threshold=0")
    assert json.loads(shared.stdout) == diagnosis
