"""Finding CUPTI, refusing it, and agreeing with its headers; and NCCL."""

import re
import shutil
from pathlib import Path

import pytest

import cuda_setup
import vendors
from api.generator import cupti as cupti_table
from api.generator.notation import read_table
from harness import PROGRAMS, TESTS, run

SOURCES = TESTS.parent / "src"
RECORDS = {
    "KERNEL": "CONCURRENT_KERNEL",
    "COPY": "MEMCPY",
    "FILL": "MEMSET",
    "PEER_COPY": "MEMCPY2",
    "DEVICE": "DEVICE",
}


@pytest.fixture
def simulation(build_tree):
    return cuda_setup.simulation(build_tree)


def parameter_assertions(include):
    """Members go by their place, since NVIDIA renames some."""
    files = ("generated_cuda_meta.h", "generated_cuda_runtime_api_meta.h")
    text = "".join((include / name).read_text() for name in files)
    structs = {name: body for body, name in re.findall(r"\{([^{}]*)\} (\w+)_params;", text)}
    table = read_table(SOURCES / "inprocess/sources/cuda/cuda.api")
    for function in table.functions:
        fields = [each.name for each in function.parameters]
        own_members = list(dict.fromkeys(field.partition(".")[0] for field in fields))
        layout = cupti_table.layout(table, function)
        for name in structs.keys() & function.names:
            members = re.findall(r"(\w+);", structs[name])
            for field, (_, size, offset) in zip(fields, layout, strict=True):
                own, dot, part = field.partition(".")
                member = members[own_members.index(own)] + dot + part
                yield f"static_assert(offsetof({name}_params, {member}) == {offset});"
                yield f"static_assert(sizeof({name}_params::{member}) == {size});"


@pytest.mark.parametrize("version", cuda_setup.CUPTI_VERSIONS)
def test_layouts_agree_with_nvidias_headers(version, tmp_path):
    include = cuda_setup.toolkit(version) / "include"
    comments = (include / "cupti_activity.h").read_text().split("/**")
    flags = []
    for macro, kind in RECORDS.items():
        (comment,) = [each for each in comments if re.search(rf"ACTIVITY_KIND_{kind} *= *\d", each)]
        flags.append(f"-D{macro}=" + re.search(r"CUpti_Activity\w+", comment)[0])
    assertions = list(parameter_assertions(include))
    assert len(assertions) > 4000
    (tmp_path / "parameters.h").write_text("\n".join(assertions))
    flags += [*cuda_setup.headers(version), f"-I{SOURCES}", f"-I{tmp_path}"]
    run("g++", "-std=c++20", "-fsyntax-only", *flags, PROGRAMS / "cuda/layouts.cpp")


@pytest.mark.parametrize("version", cuda_setup.CUPTI_VERSIONS)
def test_the_real_libraries_with_no_driver(furrow, build, version):
    if Path("/dev/nvidiactl").exists():
        pytest.skip("this machine has NVIDIA's driver")
    runtime, cupti = (
        cuda_setup.toolkit() / "lib/libcudart.so.13",
        cuda_setup.toolkit(version) / "lib/libcupti.so",
    )
    command = [build("cuda/no_driver.c"), runtime, cupti]
    trace = furrow.record(*command)
    assert trace.recording.stdout == run(*command).stdout == "35\n"
    assert "there is no working libcuda.so.1" in trace.recording.stderr


def test_the_real_cupti_on_a_driver_that_it_cannot_use(furrow, simulation):
    env = {"FURROW_CUPTI": str(cuda_setup.toolkit("12.8") / "lib/libcupti.so")}
    trace = furrow.record(simulation / "cuda_program", "work", env=env)
    assert "gave CUPTI_ERROR_NOT_INITIALIZED" in trace.recording.stderr
    assert trace.counts == {"step": 1, "solve": 1}


@pytest.mark.parametrize(
    ("variable", "value", "words", "domains"),
    [
        ("SIMULATED_CUPTI_VERSION", "17", "is CUPTI of API version 17, and Furrow knows", ""),
        ("SIMULATED_CUPTI_VERSION", "130400", "is CUPTI 13.4, and Furrow knows", ""),
        ("SIMULATED_DRIVER_VERSION", "11080", "the driver is for CUDA 11.8", ""),
        ("SIMULATED_CUPTI_QUIRK", "taken", "another tool or the program itself uses CUPTI", ""),
        ("SIMULATED_CUPTI_QUIRK", "unknown_gpu", "gave CUPTI_ERROR_INVALID_DEVICE", "cuda alloc"),
        ("SIMULATED_CUPTI_QUIRK", "hangs", "CUPTI did not answer a flush", "cuda alloc"),
        ("SIMULATED_CUPTI_QUIRK", "fails", "the GPU fell off the bus", "cuda alloc kernel copy"),
        ("FURROW_CUPTI", "./missing.so", "CUPTI cannot be loaded (./missing.so", ""),
        ("FURROW_CUPTI", "libm.so.6", "libm.so.6 has no cupti", ""),
        ("CUDA_INJECTION64_PATH", "/opt/theirs.so", "gives it to /opt/theirs.so", ""),
    ],
)
def test_the_user_is_told_what_is_not_recorded(furrow, simulation, variable, value, words, domains):
    trace = furrow.record(simulation / "cuda_program", "work", "3", env={variable: value})
    assert words in trace.recording.stderr
    assert {line["domain"] for line in trace.select()} == {"nvtx", *domains.split()}


@pytest.mark.parametrize(
    ("cupti", "driver", "words"),
    [
        ("130400", "13000", None),
        ("26", "13000", None),
        ("140000", "14000", "is CUPTI 14.0, and Furrow knows those from CUDA 12 to CUPTI 13.2"),
        ("130200", "12080", "is CUPTI 13.2, which is too new for the driver, of CUDA 12.8"),
    ],
)
def test_a_cupti_that_the_user_names(furrow, simulation, cupti, driver, words):
    env = {"SIMULATED_CUPTI_VERSION": cupti, "SIMULATED_DRIVER_VERSION": driver}
    env["FURROW_CUPTI"] = str(simulation / "libcupti.so.13")
    trace = furrow.record(simulation / "cuda_program", "work", env=env)
    assert len(trace.select(domain="kernel")) == (words is None)
    assert (words or "") in trace.recording.stderr


def test_no_device(furrow, simulation):
    command, env = [simulation / "cuda_program", "work"], {"SIMULATED_GPUS": "0"}
    trace = furrow.record(*command, env=env, status=3)
    assert trace.recording.stdout == run(*command, env=env, status=3).stdout == "error 100\n"


@pytest.mark.parametrize(
    ("runtime", "cupti"),
    [
        ("site-packages/nvidia/cuda_runtime/lib", "site-packages/nvidia/cuda_cupti/lib"),
        ("site-packages/torch/lib", "site-packages/nvidia/cu13/lib"),
        ("toolkit/targets/linux/lib", "toolkit/extras/CUPTI/lib64"),
        ("elsewhere", "home/lib64"),
    ],
)
def test_where_cupti_is_found(furrow, simulation, runtime, cupti):
    for folder, name in ((runtime, "libcudart.so.13"), (cupti, "libcupti.so.13")):
        Path(folder).mkdir(parents=True)
        shutil.copy(simulation / name, folder)
    env = {"LD_LIBRARY_PATH": str(Path(runtime).resolve()), "CUDA_HOME": "home"}
    env["SIMULATED_CUPTI_VERSION"] = "1"  # so that it is named
    trace = furrow.record(simulation / "cuda_program", "work", env=env)
    found = re.search(r"(\S+) is CUPTI of API version 1,", trace.recording.stderr)[1]
    assert Path(found).parent.samefile(cupti)


def test_doctor(furrow, simulation):
    no_toolkit = dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"), "")
    env = {**no_toolkit, "LD_LIBRARY_PATH": str(simulation), "SIMULATED_GPUS": "2"}
    report = furrow("doctor", env=env).stdout
    for words in ("ok    cuda", "for CUDA 13.2", "device 1: Simulated GPU", ".13: CUPTI 13.2"):
        assert words in report
    report = furrow("doctor", env={**env, "SIMULATED_CUPTI_VERSION": "17"}).stdout
    assert "note  cuda" in report and "API version 17" in report
    assert "the driver finds none" in furrow("doctor", env={**env, "SIMULATED_GPUS": "0"}).stdout


@pytest.mark.parametrize("is_real", [False, True])
def test_nccls_ranges_are_calls(furrow, build, is_real):
    command = [build("cuda/nccl.c", *vendors.nvtx())]
    if is_real:
        command.append(vendors.installed("nccl", "lib/libnccl.so.2"))
    trace = furrow.record(*command)
    assert [(line["domain"], line["depth"], line["name"]) for line in trace.select()] == [
        ("nvtx", 0, "exchange"),
        ("nccl", 1, "ncclGroupStart"),
        ("nccl", 1, "ncclReduce"),
    ]
    args = trace.select(name="ncclReduce")[0]["args"]
    assert (
        args.items() >= {"message_size_bytes": 4000, "root": -1, "reduction_operation": 2}.items()
    )
    assert trace.notices == {}
    (join,) = trace.select("mark", op="join")
    assert (join["args"]["bytes"], join["args"]["sequence"]) == (4000, 0)

    for domain in ("nccl", "nvtx"):
        trace = furrow.record(*command, flags=["--trace", domain])
        assert {line["domain"] for line in trace.select()} == {domain}


def test_two_runtimes_in_one_process_do_not_share_a_device(furrow, build, pocl, simulation):
    early = "-Dmain=__attribute__((constructor)) use_opencl"
    library = build.library("opencl/named.c", early, *vendors.nvtx(), "-lOpenCL")
    script = f'LD_PRELOAD="$LD_PRELOAD:{library}" exec {simulation}/cuda_program work 3'
    kernels = furrow.record("sh", "-c", script, env=pocl.env()).select(domain="kernel")
    devices = {(line["name"] == "(native kernel)", line["device"]) for line in kernels}
    assert devices == {(True, 0), (False, 1)}
