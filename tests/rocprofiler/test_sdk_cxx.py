"""The rocprofiler::sdk C++ layer."""

import csv
import json
import os
import struct
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import COMPILERS, PROGRAMS, TESTS, compile_schema, missing, need, run

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
QUICK = ["-O0", "-g0"]
SIMULATED = f"-I{PROGRAMS}/cxx/simulated"
EXAMPLE = TESTS.parent / "examples/perfetto_tool"
each_dialect = pytest.mark.parametrize(
    ("family", "standard"), [("gcc", "-std=c++17"), ("llvm", "-std=c++20")]
)

ANNOTATIONS = [
    ["literal", "string", "text"],
    ["string", "string", "owned"],
    ["view", "string", "of"],
    ["empty_view", "string", ""],
    ["null", "string", ""],
    ["roomy", "string", "oomy"],
    ["full", "string", "ab"],
    ["bool", "bool", "1"],
    ["plain", "int", "7"],
    ["scoped", "int", "-2"],
    ["float", "real", "0.5"],
    ["double", "real", "-2.25"],
    ["int8", "int", "-8"],
    ["int64", "int", str(-(2**63))],
    ["uint8", "uint", "200"],
    ["uint64", "uint", str(2**62)],
    ["pointer", "pointer", "4096"],
    ["streamed", "string", "3/4"],
]


def need_cereal():
    if not Path("/usr/include/cereal").is_dir():
        missing("cereal")


@pytest.fixture
def include(build):
    return f"-I{build.rocm}/include"


def test_each_header_stands_alone(build, include):
    folder = build.rocm / "include/rocprofiler-sdk/cxx"
    # test_serialization has the rest: Clang 19 rejects the RapidJSON that Debian's cereal uses.
    headers = [h for h in folder.rglob("*.hpp") if not h.name.startswith(("save", "serial"))]
    headers = [h for h in headers if "codeobj" not in h.relative_to(folder).parts]  # needs comgr
    assert len(headers) >= 10
    command = [need(COMPILERS["llvm"][".cpp"]), "-std=c++17", "-fsyntax-only", *STRICT, SIMULATED]
    run(*command, include, "-xc++-header", *headers)


@each_dialect
def test_comparisons_name_tables_and_text(build, include, family, standard):
    program = build("cxx/helpers.cpp", standard, *STRICT, *QUICK, include, family=family)
    assert run(program).stdout == "done\n"


def test_serialization(build):
    """One test, so that one process waits for the compiler."""
    need_cereal()
    flags = ["-std=c++17", *STRICT, *QUICK, *build.linking("rocprofiler-sdk")]
    saved = json.loads(run(build("cxx/serialize.cpp", *flags)).stdout)
    check_calls(saved)
    check_unions(saved)
    check_hardware(saved)
    check_names(saved)


def check_calls(saved):
    assert saved["call"] == {
        "context_id": {"handle": 1},
        "thread_id": 2,
        "kind": 7,
        "operation": 4,
        "correlation_id": {"internal": 3, "external": 2**64 - 1},
        "phase": 2,
        "payload": {"size": 8, "retval": {"int64_t_retval": -1}},
    }
    assert saved["hsa"]["retval"] == {"uint64_t_retval": 2**32 + 5}
    assert saved["hip"]["retval"] == {"hipError_t_retval": 5}
    assert saved["rccl"]["retval"] == {"ncclResult_t_retval": 6}
    assert saved["rocdecode"]["retval"] == {"rocDecStatus_retval": -7}
    for api in ("marker", "hsa", "hip", "rccl", "rocdecode"):
        assert " ".join(saved[f"buffer_tracing_{api}_api_record"]) == (
            "size kind operation correlation_id start_timestamp end_timestamp thread_id"
        )


def check_unions(saved):
    plain, target, transfer, kernel = saved["ompt"]
    assert list(plain.values())[4:] == [10, 20, 30]
    assert target["target"] == {"kind": 0, "device": 1, "task_id": 0, "target_id": 0}
    assert transfer["target_data_op"]["bytes"] == 4096
    assert kernel["target_kernel"] == {"host_op_id": 0, "device_num": 0, "requested_num_teams": 3}

    assert " ".join(list(page)[-1] for page in saved["pages"]) == (
        "pid page_migrate_start page_migrate_end page_fault_start page_fault_end queue_eviction "
        "queue_restore unmap_from_gpu dropped_event"
    )
    fault = saved["pages"][3]["page_fault_start"]
    assert fault == {"read_fault": 1, "agent_id": {"handle": 2}, "address": 3}

    assert [list(load.items())[8:] for load in saved["loads"]] == [
        [],
        [("storage_file", 9)],
        [("memory_base", 0), ("memory_size", 64)],
    ]


def check_hardware(saved):
    agent, blank = saved["agent"], saved["agent_v0"]
    assert (len(agent), agent["name"], blank["name"], blank["caches"]) == (57, 'gfx"90a', "", [])
    assert agent["capability"]["ASICRevision"] == 11
    assert agent["grid_max_dim"] == {"x": 1, "y": 2, "z": 3}
    assert [cache["level"] for cache in agent["caches"]] == [0, 2]
    assert agent["caches"][1]["type"] == {"Data": 1, "Instruction": 0, "CPU": 1, "HSACU": 0}
    assert agent["mem_banks"][0]["size_in_bytes"] == 2**36
    assert agent["io_links"][0]["flags"]["NoPeerToPeerDMA"] == 1
    assert saved["allocation"]["address"] == "0x000000000000beef"
    assert list(saved["counter"].values()) == [{"handle": 1}, 0, 1, "WAVES", "", "SQ", "a+b"]
    assert saved["reading"] == {"id": 1, "counter_value": 2.5, "dispatch_id": 3}
    assert (saved["sample"]["hw_id"]["workgroup_id "], saved["sample"]["wave_in_grp"]) == (5, 6)


def check_names(saved):
    for table, kinds, ompt in (("callback_names", 19, 15), ("buffer_names", 20, 16)):
        names = saved[table]
        assert len(names) == kinds
        assert names[7]["kind"] == "MARKER_CORE_API"
        assert names[7]["operations"][:2] == ["roctxMarkA", "roctxRangePushA"]
        assert (names[ompt]["kind"], len(names[ompt]["operations"])) == ("OMPT", 31)
    assert saved["sparse_names"] == [{"kind": "", "operations": ["", "op"]}]
    assert bytes(saved["binary"]) == struct.pack("=5Q2s3I", 1, 0, 2, 0, 2, b"op", 1, 2, 3)


@each_dialect
def test_annotations_and_categories_on_a_simulated_perfetto(build, include, family, standard):
    flags = [standard, *STRICT, *QUICK, include, SIMULATED]
    done = run(build("cxx/annotations.cpp", *flags, family=family))
    assert list(csv.reader(done.stdout.splitlines())) == ANNOTATIONS
    lines = done.stderr.splitlines()
    registered, tags = lines[:9], lines[9:]
    assert registered == tags
    assert " ".join(tag.partition(":")[0] for tag in tags) == (
        "hsa_api hip_api marker_api rccl_api openmp kernel_dispatch memory_copy memory_allocation "
        "rocdecode_api"
    )


def test_the_example_says_that_it_needs_perfetto(tmp_path):
    assert "Set PERFETTO_SDK to" in run("cmake", "-S", EXAMPLE, "-B", tmp_path, status=1).stderr


@pytest.fixture(scope="module")
def perfetto(tmp_path_factory):
    """The real SDK's folder, and its code compiled."""
    if not os.environ.get("PERFETTO_SDK"):
        pytest.skip("Debian does not package Perfetto's SDK; set PERFETTO_SDK to its sdk folder")
    sdk = Path(os.environ["PERFETTO_SDK"]).resolve()
    code = sdk / "perfetto.o"
    if not code.exists():  # takes minutes, which is longer than run() waits
        code = tmp_path_factory.mktemp("perfetto") / code.name
        subprocess.run(["g++", "-fPIC", "-c", sdk / "perfetto.cc", "-o", code], check=True)
    return sdk, code


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    return compile_schema(PROGRAMS / "cxx/track_event.proto", tmp_path_factory.mktemp("schema"))


def decode(schema, trace, unended=()):
    """Each slice and instant, with its depth on its track. Only the named slices may stay open."""
    found, strings, stacks = [], defaultdict(dict), defaultdict(list)
    for packet in schema.Trace.FromString(trace).packet:
        known = strings[packet.trusted_packet_sequence_id]
        for table, entries in packet.interned_data.ListFields():
            known |= {(table.name, entry.iid): entry.name for entry in entries}
        if not packet.HasField("track_event"):
            continue
        event = packet.track_event
        track = (packet.trusted_packet_sequence_id, event.track_uuid)
        if event.type == event.END:
            stacks[track].pop()
            continue
        values = [(each, each.WhichOneof("value")) for each in event.debug_annotations]
        found.append(
            SimpleNamespace(
                category=known["event_categories", event.category_iids[0]],
                name=event.name or known["event_names", event.name_iid],
                depth=len(stacks[track]),
                args=[[each.name, kind, str(getattr(each, kind))] for each, kind in values],
            )
        )
        if event.type == event.BEGIN:
            stacks[track].append(found[-1].name)
    assert [name for stack in stacks.values() for name in stack] == list(unended)
    return found


def test_annotations_on_the_real_perfetto(build, include, perfetto, schema):
    sdk, code = perfetto
    flags = ["-std=c++17", *STRICT, *QUICK, include, "-isystem", sdk, code]
    (event,) = decode(schema, run(build("cxx/annotations.cpp", *flags), errors=None).stdout)
    assert (event.category, event.args) == ("rocdecode_api", ANNOTATIONS)


def test_the_example_on_the_real_perfetto(build, perfetto, schema, tmp_path):
    sdk, code = perfetto
    paths = {"CMAKE_PREFIX_PATH": build.rocm, "PERFETTO_SDK": sdk, "PERFETTO_OBJECT": code}
    options = [f"-D{name}={path}" for name, path in paths.items()]
    run("cmake", "-S", EXAMPLE, "-B", tmp_path, *options, f"-DCMAKE_CXX_FLAGS={' '.join(STRICT)}")
    run("cmake", "--build", tmp_path)
    program = build("cxx/traced.c", "-fopenmp", *build.roctx, family="llvm")

    # The worker is still idle at the end, so no callback closes these.
    unended = ["omp_implicit_task", "omp_sync_region", "omp_sync_region_wait"]
    for variable in ("ROCP_TOOL_LIBRARIES", "LD_PRELOAD"):
        run(program, env={variable: tmp_path / "libperfetto_tool.so"}, cwd=tmp_path)
        events = decode(schema, (tmp_path / "tool.pftrace").read_bytes(), unended)
        markers = [f"{e.name} {e.depth}" for e in events if e.category == "marker_api"]
        assert sorted(markers) == ["mark 1", "mark 2", "step 0", "whole 0", "work 0", "work 1"]
    openmp = Counter(e.name for e in events if e.category == "openmp")
    assert (openmp["omp_parallel_begin"], openmp["omp_implicit_task"]) == (1, 3)
    (region,) = [e for e in events if e.name == "omp_parallel_begin"]
    assert ["requested_parallelism", "string", "2"] in region.args
