"""The simulated driver carries AMD's real runtimes. Nothing here is traced."""

import re
from collections import Counter

import pytest

from amd import BUSY, MIB, MS, SCALE, SPILL

pytestmark = pytest.mark.usefixtures("furrow")  # for its empty working folder


def results(done):
    return [int(line.rpartition(": ")[2]) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("gpus", [1, 2])
def test_rocminfo_lists_the_agents(bed, gpus):
    listing = bed.run(*bed.rocminfo, gpus=gpus).stdout
    assert re.findall(r"^  Name: +(.*?) *$", listing, re.M) == ["Simulated CPU"] + ["gfx90a"] * gpus


def test_without_a_gpu_the_runtime_does_not_start(bed):
    assert results(bed.run(bed.hsa_program, "init", gpus=0)) == [0x1008, 0x100B]


def test_kernels_last_as_asked_and_copies_copy(bed):
    output = bed.run(bed.hsa_program, "work", "3").stdout
    assert output == f"hsa_signal_load_relaxed(done): 0\n{MIB} bytes came back intact\n"
    work = bed.take_log()
    assert [each.detail for each in work] == [BUSY] * 3 + [SCALE] * 6 + [str(MIB)] * 2
    assert [each.end_ns - each.start_ns for each in work] == [MS] * 3 + [100] * 6 + [MIB] * 2


def test_fills_boxes_and_misaligned_copies(bed):
    rows = ["........", "..bcd...", "..fgh...", "........"]
    assert bed.run(bed.hsa_program, "shapes").stdout == "".join(rows) + "\n"


def test_the_runtime_turns_the_gpus_stamps_into_the_hosts_time(bed):
    times = list(map(int, bed.run(bed.hsa_program, "times", str(5 * MS)).stdout.split()))
    kernel, copy = bed.take_log()
    assert times[1:5] == pytest.approx([*kernel[2:], *copy[2:]], abs=100)
    assert times[0] < kernel.start_ns < kernel.end_ns <= copy.start_ns < copy.end_ns < times[5]


def test_many_writers_wrap_around_a_small_queue(bed):
    bed.run(bed.hsa_program, "threads", "500")
    assert Counter(work.detail for work in bed.take_log()) == {SCALE: 2000}


def test_barriers_hold_kernels_back(bed):
    assert results(bed.run(bed.hsa_program, "barriers")) == [1, 0, 1, 0]


@pytest.mark.parametrize("extra", [0, 100_000], ids=["kept", "taken back"])
def test_the_runtime_provides_scratch_memory(bed, extra):
    bed.run(bed.hsa_program, "scratch", str(extra))
    assert [work.detail for work in bed.take_log()] == [SPILL] * 2


def test_a_bad_packet_reaches_the_queues_callback(bed):
    assert results(bed.run(bed.hsa_program, "bad_kernel")) == [0x1010, 1]


def test_the_runtime_starts_again(bed):
    bed.run(bed.hsa_program, "init_twice")
    assert [work.detail for work in bed.take_log()] == [BUSY] * 3


@pytest.mark.parametrize("end", ["exit", "queue_destroy", "shut_down"])
def test_a_kernel_that_never_completes_does_not_keep_the_program(bed, end):
    assert results(bed.run(bed.hsa_program, f"stuck_at_{end}"))[:2] == [0, 1]
    assert [work.detail for work in bed.take_log()] == [BUSY]


def test_hip_runs_kernels_and_copies(bed):
    assert bed.run(bed.hip_program, "work", "3").stdout == "came back intact\n"
    assert Counter(work.detail for work in bed.take_log()) == {BUSY: 3, SCALE: 3, str(MIB): 6}


def test_hips_own_kernels_fill_and_copy(bed):
    assert bed.run(bed.hip_program, "fill_and_copy").stdout == "--furrow---\n"


def test_hip_events_enclose_a_kernel(bed):
    assert int(bed.run(bed.hip_program, "events", str(20 * MS)).stdout) >= 19.99 * MS
