"""`diff` on other tools' traces of GPUs."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from torch_runs import AMD, COPY_US, NVIDIA, Layer, Run

NVIDIA_US, AMD_US = (COPY_US + sum(layer.us for layer in each) for each in (NVIDIA, AMD))
SLOWER = (replace(NVIDIA[0], us=6000), *NVIDIA[1:])


def compare(furrow, before, after, *options, status=0):
    done = furrow("diff", before, after, "--format=json", *options, status=status)
    return json.loads(done.stdout)


def times_us(rows):
    sides = ("before", "after")
    return {r["name"]: tuple(r[s] and r[s]["total_ns"] / 1000 for s in sides) for r in rows}


def keys_of(result):
    return [warning["key"] for warning in result["warnings"]]


@pytest.mark.parametrize("steps", [(1, 1), (2, 3), (6, 6)])
def test_nvidia_against_amd_goes_by_operator_for_one_step(furrow, steps):
    Run().steps(steps[0]).write("nvidia.json")
    Run(AMD, "hip").steps(steps[1]).write("amd.json")
    result = compare(furrow, "nvidia.json", "amd.json")
    assert (result["verdict"], result["judged_by"], keys_of(result)) == ("slower", "step", [])
    assert (result["step"]["count_before"], result["step"]["count_after"]) == steps
    # The host's steps are short and alike. It is the device that sets the pace.
    assert (result["run"]["base_ns"], result["run"]["change_ns"]) == (
        1000 * NVIDIA_US,
        1000 * (AMD_US - NVIDIA_US),
    )
    device = result["device_time"]
    assert device["per_step"]
    assert times_us(device["operators"]) == {
        "aten::conv2d": (4000, 7000),
        "aten::scaled_dot_product_attention": (2000, 1500),
        "aten::batch_norm_backward": (900, 1200),
        "aten::scaled_dot_product_attention_backward": (1500, 1500),
        "aten::linear": (1000, 1000),
        "aten::add_": (300, 300),
        "aten::to": (COPY_US, COPY_US),
    }
    assert [row["verdict"] for row in device["operators"][:4]] == [
        *("slower", "faster", "slower", "same")
    ]
    assert device["operators"][2]["after"]["names"] == ["aten::miopen_batch_norm_backward"]
    assert times_us(device["kinds"])["attention"] == (3500, 3000)

    paired = {
        (row["before"]["name"], row["after"]["name"])
        for row in result["ranges"]
        if row["before"] and row["after"]
    }
    assert paired >= {
        ("cudaLaunchKernel", "hipLaunchKernel"),
        ("aten::cudnn_convolution", "aten::miopen_convolution"),
        ("aten::_flash_attention_forward", "aten::_efficient_attention_forward"),
        ("CudnnBatchNormBackward0", "MiopenBatchNormBackward0"),
    }


def test_the_text_leads_with_operators(furrow):
    Run().steps(2).write("nvidia.json")
    Run(AMD, "hip").steps(2).write("amd.json")
    done = furrow("diff", "nvidia.json", "amd.json", "--fail-above=5", status=1)
    head, *tables = done.stdout.split("\n\n")
    assert "each step is 28.6% slower, most of all in the device time of 'aten::conv2d'" in head
    assert "(Tesla V100) -> device 0 (AMD Instinct MI300X)" in head
    assert tables[0] == "Device time of one step: 9.80 ms -> 12.6 ms, +28.6%"
    assert re.search(
        r"operator\n\+3.00 ms +\+75.0% +4.00 ms +7.00 ms +1  aten::conv2d\n", tables[1]
    )
    assert re.search(r"kind\n\+3.00 ms .* convolution\n", tables[2])
    assert "igemm" not in done.stdout
    assert "igemm" in furrow("diff", "nvidia.json", "amd.json", "--all").stdout
    assert "warning" not in done.stderr


def test_more_steps_of_the_same_pass_the_gate(furrow):
    Run().steps(2).write("two.json")
    Run().steps(7).write("seven.json")
    result = compare(furrow, "two.json", "seven.json", "--fail-above=5")
    assert (result["verdict"], keys_of(result)) == ("same", [])
    assert not any(row["matters"] for row in result["device_time"]["operators"] + result["ranges"])
    whole = compare(furrow, "two.json", "seven.json", "--by=elapsed")
    assert (whole["verdict"], whole["device_time"]["per_step"]) == ("slower", False)


def test_only_what_whole_steps_launched_counts(furrow):
    Run().steps(2).write("plain.json")
    run = Run()
    run.work("kernel", "launched_before_the_profiler_began", 5000, 1)
    run.step(None)
    run.steps(2)
    run.add("user_annotation", "ProfilerStep#9", run.host, run.host + 200)  # as it was stopped
    run.write("more.json")
    result = compare(furrow, "plain.json", "more.json")
    device = result["device_time"]
    assert (result["verdict"], result["step"]["count_after"]) == ("same", 2)
    assert device["before"] == device["after"] == {"count": 7, "total_ns": 1000 * NVIDIA_US}
    assert device["left_out_after_ns"] == 1000 * (5000 + NVIDIA_US)

    Run().steps(3).write("three.json")
    cut = compare(furrow, "three.json", "three.json", "--from=100us")
    assert (cut["step"]["count_after"], cut["device_time"]["after"]) == (2, device["after"])


def test_a_slower_host_is_not_put_down_to_the_device_or_to_an_idle_thread(furrow):
    Run(python_us=20_000).steps(3).write("before.json")
    Run(SLOWER, python_us=30_000).steps(3).write("after.json")
    result = compare(furrow, "before.json", "after.json")
    assert result["message"].endswith("most of all in 'load (train.py:12)'")
    assert not any("threading.py" in row["name"] for row in result["ranges"])


def test_without_marks_the_whole_runs_are_compared(furrow):
    Run().steps(2, are_marked=False).write("before.json")
    Run(SLOWER).steps(2, are_marked=False).write("after.json")
    result = compare(furrow, "before.json", "after.json")
    assert (result["verdict"], result["judged_by"], keys_of(result)) == ("slower", "elapsed", [])
    assert times_us(result["device_time"]["operators"])["aten::conv2d"] == (8000, 12000)
    assert result["message"].endswith("the device time of 'aten::conv2d'")


def test_repeats_give_their_mean(furrow):
    for side, times in {"before": (3900, 4100), "after": (5900, 6000, 6100)}.items():
        Path(side).mkdir()
        for us in times:
            Run((replace(NVIDIA[0], us=us), *NVIDIA[1:])).steps(2).write("run.json")
            furrow("import", "run.json", "-o", f"{side}/{us}")
    result = compare(furrow, "before", "after")
    assert (result["verdict"], result["run"]["basis"]) == ("slower", "runs")
    assert times_us(result["device_time"]["operators"])["aten::conv2d"] == (4000, 6000)


def test_the_length_of_equal_windows_is_not_judged(furrow):
    Run((Layer(("aten::mm",), "gemm", 2900),)).steps(4, are_marked=False).write("before.json")
    Run((Layer(("aten::mm",), "gemm", 3900),)).steps(3, are_marked=False).write("after.json")
    result = compare(furrow, "before.json", "after.json", "--fail-above=5", status=1)
    assert (result["verdict"], keys_of(result)) == ("unknown", ["windows"])
    assert compare(furrow, "before.json", "after.json", "--by=elapsed")["verdict"] == "same"


def test_another_model_is_told_of(furrow):
    Run().steps(2).write("before.json")
    other = Layer(("fbgemm::lookup",), "split_embedding", 30_000)
    Run((*NVIDIA, other)).steps(2).write("after.json")
    result = compare(furrow, "before.json", "after.json")
    assert keys_of(result) == ["operators"]
    first = result["device_time"]["operators"][0]
    assert (first["name"], first["verdict"], first["before"]) == ("fbgemm::lookup", "added", None)


def test_real_resnets_on_both_vendors(furrow, real_traces):
    paths = (real_traces / f"kineto/{name}.json.gz" for name in ("v100-steps", "mi300-resnet-rccl"))
    result = compare(furrow, *paths)
    assert (result["verdict"], result["step"]["count_before"]) == ("faster", 5)
    # TraceLens's span of the work that the three steps launched.
    assert result["run"]["base_ns"] + result["run"]["change_ns"] == pytest.approx(
        56_517_603 / 3, 1e-3
    )
    rows = times_us(result["device_time"]["operators"])
    assert all(all(rows[f"aten::{name}"]) for name in ("conv2d", "batch_norm_backward"))


def test_real_windows_of_nsight_systems(furrow, real_traces):
    paths = (real_traces / f"nsight/two-gpus-{side}.sqlite" for side in ("before", "after"))
    result = compare(furrow, *paths)
    (row,) = (row for row in result["ranges"] if "flash_fwd_kernel" in row["name"])
    assert (row["before"]["count"], row["after"]["count"]) == (68, 60)
    assert round(row["total"]["change_ns"] / 1e6, 2) == -31.56
    assert keys_of(result)[0] == "windows"
