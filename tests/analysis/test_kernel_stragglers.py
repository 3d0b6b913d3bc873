"""Collectives that run as kernels, paired across ranks."""

import json

import cuda_setup
import kineto
import vendors

KERNEL = "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)"
STEPS = 10


def diagnose_files(furrow, delay_of, has_sequence=True):
    """Three ranks, whose clocks are over a step apart, and whose files begin at different steps."""
    paths = []
    for rank in range(3):
        events = []
        for step in range(rank, STEPS):
            start = 1500 * rank + 1000 * step
            come = start + 100 + delay_of(rank, step)
            args = {"Process_Group_Name": "0", "Group_size": 3, "In_msg_nelems": 6, "dtype": "Half"}
            args |= {"Seq": step + 1} if has_sequence else {}
            events += [
                kineto.host("user_annotation", "load", start, come - start - 20),
                kineto.host(
                    "cpu_op",
                    "record_param_comms",
                    come - 15,
                    12,
                    Collective_name="allreduce",
                    **args,
                ),
                kineto.host("cuda_driver", "cuLaunchKernelEx", come - 10, 5, correlation=step + 1),
                kineto.work(KERNEL, come, start + 900 - come, step + 1),
                kineto.host(
                    "cpu_op", "record_param_comms", come, 2, Collective_name="wait", **args
                ),
            ]
        heading = {"distributedInfo": {"rank": rank, "world_size": 3}}
        paths.append(kineto.write(f"rank-{rank}.json", events, **heading))
    furrow("import", *paths, "--force", "-o", "trace")
    return json.loads(furrow("diagnose", "trace", "--format=json").stdout)


def stragglers(diagnosis):
    return [each for each in diagnosis["findings"] if each["kind"] == "straggler"]


def test_imported_ranks_are_paired_by_group_and_sequence(furrow):
    def delay_of(rank, _step):
        return 700 if rank == 1 else 0

    diagnosis = diagnose_files(furrow, delay_of)
    (finding,) = stragglers(diagnosis)
    assert (finding["ranks"], finding["thread_ns"]) == ([1], (9 + 8) * 700_000)
    assert diagnosis["job"]["collectives"] == {"whole": 8, "partial": 2}
    assert diagnosis["efficiency"]["basis"] == "devices"
    assert {line["args"]["bytes"] for line in furrow.open().select("mark", op="join")} == {12}

    assert not stragglers(diagnose_files(furrow, lambda rank, step: 700 * (step % 3 == rank)))
    unpaired = diagnose_files(furrow, delay_of, has_sequence=False)
    assert not stragglers(unpaired) and unpaired["job"] is None


@cuda_setup.simulated_only
def test_recorded_ranks_are_paired_by_communicator(furrow, build, build_tree):
    folder = cuda_setup.simulation(build_tree)
    runtime = next(folder.glob("libcudart.so*"))
    flags = [*cuda_setup.headers(), *vendors.nvtx(), "-rdynamic", runtime]
    program = build("cuda/nccl_rank.c", *flags)
    script = f"export FURROW_SIZE=2; FURROW_RANK=0 {program} & FURROW_RANK=1 {program}; wait"
    furrow.record("sh", "-c", script, env={"LD_LIBRARY_PATH": str(folder)})
    diagnosis = json.loads(furrow("diagnose", "trace", "--format=json").stdout)
    (finding,) = stragglers(diagnosis)
    assert (finding["ranks"], finding["function"]) == ([1], "load")
    assert diagnosis["job"]["collectives"] == {"whole": 20, "partial": 0}
