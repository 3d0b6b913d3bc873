"""Training loops with times that are set by hand, in the format of PyTorch's profiler."""

import json
import random

import pytest

import kineto

MILLI = 1_000_000


class Loop:
    """Each call takes a number of milliseconds, and follows the one before."""

    def __init__(self) -> None:
        self.events: list[dict] = []
        self.now = 0

    def add(self, category: str, name: str, length: int, **more) -> "Loop":
        self.events.append(kineto.host(category, name, 1000 * self.now, 1000 * length, **more))
        return self.idle(length)

    def idle(self, length: int) -> "Loop":
        self.now += length
        return self

    def fetch(self, length: int = 2) -> "Loop":
        return self.add("user_annotation", "enumerate(DataLoader)#_Iter.__next__", length)

    def forward(self, length: int = 3) -> "Loop":
        return self.add("cpu_op", "aten::mm", length)

    def backward(self, **more) -> "Loop":
        return self.add("cpu_op", "autograd::engine::evaluate_function: MmBackward0", 5, **more)

    def update(self, name: str = "SGD", length: int = 7) -> "Loop":
        return self.add("user_annotation", f"Optimizer.step#{name}.step", length)

    def kernel(self, length: int) -> "Loop":
        number, start = len(self.events) + 1, 1000 * self.now
        launch = kineto.host("cuda_runtime", "cudaLaunchKernel", start, 0, correlation=number)
        self.events += [launch, kineto.work("sgemm", start, 1000 * length, number)]
        return self

    def diagnose(self, furrow) -> dict:
        return diagnose(furrow, kineto.write("loop.json", self.events))


def diagnose(furrow, path) -> dict:
    return json.loads(furrow("diagnose", path, "--format=json").stdout)


def milliseconds(parts: dict[str, int]) -> dict[str, float]:
    return {key.removesuffix("_ns"): ns / MILLI for key, ns in parts.items() if ns}


def plain(loop: Loop) -> None:
    loop.fetch().forward().backward().update()


def with_closure(loop: Loop) -> None:
    loop.fetch().update(length=15).idle(-15).forward().backward().idle(7)


STEPS = {
    "plain": (plain, (2, 3, 5, 7)),
    "closure": (with_closure, (2, 3, 5, 7)),
    "device's thread": (lambda it: it.fetch().forward().backward(tid=9).update(), (2, 3, 5, 7)),
    "clipping": (lambda it: it.fetch().forward().backward().forward(1).update(), (2, 3, 5, 8)),
    "accumulation": (
        lambda it: it.fetch().forward().backward().fetch().forward().backward().update(),
        (4, 6, 10, 7),
    ),
    "two optimizers": (lambda it: it.forward().backward().update().update(), (0, 3, 5, 14)),
    "adversaries": (
        lambda it: it.fetch().forward().backward().update().forward().backward().update(),
        (2, 6, 10, 14),
    ),
    "adversaries with no loader": (
        lambda it: it.forward().backward().update().forward().backward().update("Adam"),
        (0, 6, 10, 14),
    ),
    "inference": (lambda it: it.fetch().forward(), (2, 3, 0, 0)),
}


@pytest.mark.parametrize("kind", STEPS)
def test_steps_and_their_parts(furrow, kind):
    one_step, lengths = STEPS[kind]
    loop = Loop().forward().idle(100)
    for _ in range(12):
        one_step(loop)
    step = loop.diagnose(furrow)["step"]
    names = "data", "forward", "backward", "optimizer"
    wanted = {name: length for name, length in zip(names, lengths, strict=True) if length}
    assert [milliseconds(point["parts"]) for point in step["series"]] == 12 * [wanted]
    assert (step["count"], step["median_ns"]) == (12, sum(lengths) * MILLI)
    assert step["training"]["start_up_ns"] == 103 * MILLI


def test_steps_of_microseconds_keep_their_parts(furrow):
    loop = Loop()
    for _ in range(12):
        loop.forward().backward().update()
    for event in loop.events:
        event.update(ts=event["ts"] // 100, dur=event["dur"] // 100)
    parts = loop.diagnose(furrow)["step"]["series"][5]["parts"]
    assert milliseconds(parts) == {"forward": 0.03, "backward": 0.05, "optimizer": 0.07}


def test_evaluation_lies_between_steps_and_warm_up_is_apart(furrow):
    loop = Loop().fetch().forward(90).backward().update()
    for epoch in range(3):
        for index in range(6):
            loop.fetch(80 if (epoch, index) == (1, 3) else 2).forward().backward().update()
        loop.fetch()
        for _ in range(4):
            loop.fetch().forward()
        loop.fetch()
    step = loop.diagnose(furrow)["step"]
    training = step["training"]
    assert (step["count"], training["warm_up"]["count"], training["steady"]["count"]) == (19, 1, 18)
    assert (training["between_ns"], training["wind_down_ns"]) == (48 * MILLI, 24 * MILLI)
    assert [(it["index"], it["cause"]) for it in step["outliers"]] == [(11, "waiting for data")]


def test_the_fetch_that_ends_an_inference_begins_no_step(furrow):
    loop = Loop()
    for _ in range(6):
        loop.fetch().forward().forward().forward()
    assert loop.fetch().forward().diagnose(furrow)["step"]["count"] == 6


@pytest.mark.parametrize(("kernel", "lost"), [(15, 30), (35, 10), (45, 0)])
def test_a_wait_for_input_loses_only_while_the_device_is_idle(furrow, kernel, lost):
    loop = Loop()
    for _ in range(10):
        loop.kernel(kernel).forward().backward().update().fetch(30)
    findings = loop.kernel(1).forward().diagnose(furrow)["findings"]
    # The first wait and the last do not count.
    wanted = [("input_starvation", 8 * lost * MILLI)] if lost else []
    assert [(it["kind"], it["lost_ns"]) for it in findings] == wanted


@pytest.mark.parametrize("seed", range(12))
def test_parts_add_up_however_ranges_overlap(furrow, seed):
    chance, loop = random.Random(seed), Loop()
    calls = [loop.fetch, loop.forward, loop.backward, lambda: loop.backward(tid=9)]
    if seed % 3:
        calls += [loop.update, lambda: loop.update("Adam", 0)]
    for _ in range(200):
        chance.choice(calls)().idle(chance.randint(-2, 3) if loop.now > 9 else 9)
    step = loop.diagnose(furrow)["step"]
    assert step["training"]["steady"]["count"] > 2
    assert all(sum(point["parts"].values()) == point["mean_ns"] for point in step["series"])


@pytest.mark.parametrize(("name", "count"), [("v100-steps", 5), ("mi300-resnet-rccl", 3)])
def test_real_steps_add_up(furrow, real_traces, name, count):
    step = diagnose(furrow, real_traces / f"kineto/{name}.json.gz")["step"]
    assert step["marked"] and step["training"]["steady"]["count"] == count
    for point in step["series"]:
        assert sum(point["parts"].values()) == point["mean_ns"]
        assert point["parts"]["other_ns"] < point["mean_ns"] / 5
    if name == "v100-steps":  # whose script has ranges of its own around the passes
        parts = step["training"]["steady"]["parts"]
        assert parts["forward_ns"] == pytest.approx(145_938_000, rel=0.05)
        assert parts["backward_ns"] == pytest.approx(240_675_000, rel=0.05)
