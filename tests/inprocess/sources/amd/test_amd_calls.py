"""Calls of HSA, HIP, RCCL and rocDecode: all of them on a stand-in, and on AMD's runtimes."""

import re
import struct
from collections import Counter

import pytest

from every_call import (
    HIP,
    HSA_TABLES,
    RCCL,
    RUNTIMES,
    TABLES,
    Lines,
    Programs,
    lay_out,
    root_of,
    symbols,
)
from harness import PROGRAMS, need, run

CALLS = ["--trace", "hsa,hip,rccl"]
TOO_LARGE = ("hsa_ext_control_directives_t ", "hipIpcMemHandle_t ", "hipIpcEventHandle_t ")
TOO_LARGE += ("ncclUniqueId ",)


@pytest.fixture(scope="module")
def programs(build):
    return Programs(build)


@pytest.fixture
def play(furrow, programs):
    """Runs a script of calls/caller.c under both the recorder and the tool."""

    def play(script, flags=CALLS, **env):
        env = {"ROCP_TOOL_LIBRARIES": programs.tool, **env}
        script = f"open {programs.runtime()}\n{script}"
        trace = furrow.record(programs.caller, flags=flags, env=env, input=script)
        return trace, Lines(trace.recording)

    return play


def calls(trace):
    found = [line for line in trace.select() if line["domain"] in ("hsa", "hip", "rccl")]
    return sorted(found, key=lambda line: line["correlation"])


def names(trace):
    return [line["name"] for line in calls(trace)]


def remarks(trace):
    return [each["message"] for each in trace.summary["notices"] if each["key"] == "not_recorded"]


def as_bytes(value, size):
    number = int(value, 0) if isinstance(value, str) else value
    return number.to_bytes(size, "little", signed=number < 0).hex()


def check_recorded(line, operation, sent, got):
    args = dict(line["args"])
    for parameter, name, value in zip(operation.parameters, operation.names, sent, strict=True):
        if parameter.startswith(TOO_LARGE):
            continue
        if parameter.startswith("float "):
            assert struct.pack("f", args.pop(name)).hex() == value
            continue
        name = {"result": "result_out"}.get(name, name)
        keys = [name] if name in args else [key for key in args if key.startswith(name + ".")]
        size = len(value) // 2 // len(keys)
        assert "".join(as_bytes(args.pop(key), size) for key in keys) == value, (line, name)
    if operation.result not in ("void", "hipChannelFormatDesc"):
        assert as_bytes(args.pop("result"), len(got) // 2) == got, line
    assert not args


def check_unchanged(trace, lines, tables):
    operations = [operation for table in tables for operation in TABLES[table]]
    assert lines.names("sent") == [operation.name for operation in operations]
    assert lines["sent"] == lines["arrived"] == lines["enter"]
    assert lines["returned"] == lines["got"] == [line for line in lines["exit"] if line[1]]
    assert lines.names("exit") == lines.names("sent")

    stored = [(name, *map(int, rest.split())) for name, rest in lines["stored"]]
    assert [(name, str(id_)) for name, id_, *_ in stored] == lines["id"]
    times = [time for _, _, start, end in stored for time in (start, end)]
    assert times == sorted(set(times))
    assert [id_ for _, id_ in lines["retired"]] == [id_ for _, id_ in lines["id"]]

    for operation, (_, offsets) in zip(operations, lines["offsets"], strict=True):
        told = [(name, rest[0]) for name, rest in lines.arguments(operation.name).items()]
        assert told == list(zip(operation.names, offsets.split(), strict=True))

    sent, got, ids = dict(lines["sent"]), dict(lines["got"]), dict(lines["id"])
    recorded = [operation for operation in operations if operation.table != "rocdecode"]
    for line, operation in zip(calls(trace), recorded, strict=True):
        name = operation.name
        assert (line["name"], line["correlation"]) == (name, int(ids[name]))
        assert operation.table.startswith(line["domain"])
        check_recorded(line, operation, sent[name].split(), got.get(name))
    assert not trace.notices


ALL_OF_HSA = "".join(map(lay_out, HSA_TABLES)) + root_of(*HSA_TABLES)


@pytest.mark.parametrize("ways", ["load", "register hsa root 0", "register hsa root 0 load"])
def test_every_call_of_hsa_arrives_unchanged_and_once(play, ways):
    trace, lines = play(ALL_OF_HSA + ways + "".join(f" call {table}" for table in HSA_TABLES))
    check_unchanged(trace, lines, HSA_TABLES)


def test_every_call_through_other_tables_arrives_unchanged_and_once(play):
    trace, lines = play(
        "".join(
            lay_out(table) + f"register {runtime} {table} 0 " * 2 + f"call {table}\n"
            for table, runtime in RUNTIMES.items()
        )
    )
    check_unchanged(trace, lines, RUNTIMES)


def test_every_call_to_a_runtime_with_no_table_arrives_unchanged(play, programs):
    libraries = {"hip_runtime": HIP, "hip_compiler": HIP, "rccl": RCCL}
    trace, lines = play(
        "".join(
            f"open {programs.runtime(library)} direct {' direct '.join(symbols(table))}\n"
            for table, library in libraries.items()
        )
    )
    check_unchanged(trace, lines, libraries)


def test_arguments_are_put_into_words(play):
    script = lay_out("hip_runtime") + "register hip hip_runtime 0 call hip_runtime"
    _, lines = play(script)
    sent = {name: list(map(bytes.fromhex, rest.split())) for name, rest in lines["sent"]}
    address, blocks, *_ = sent["hipLaunchKernel"]
    told = lines.arguments("hipLaunchKernel")
    assert told["function_address"] == ["8", "1", "PKv", "0", hex(*struct.unpack("Q", address))]
    assert told["numBlocks"][4] == "{{x={}, y={}, z={}}}".format(*struct.unpack("3I", blocks))
    assert told["args"][1:3] == ["2", "PPv"]
    assert told["stream"][2] == "P12ihipStream_t"
    assert lines.arguments("hipModuleLoad")["fname"][4].endswith("time")
    assert (
        lines.arguments("hipIpcOpenMemHandle")["handle"][4] == sent["hipIpcOpenMemHandle"][1].hex()
    )
    (device,) = struct.unpack("i", *sent["hipSetDevice"])
    assert lines.arguments("hipSetDevice")["deviceId"][4] == str(device)


def test_only_what_is_wanted_is_wrapped(play):
    script = lay_out("rccl") + lay_out("hip_runtime")
    script += "register rccl rccl 0 register hip hip_runtime 0 changed rccl changed hip_runtime"
    _, lines = play(script, flags=["--trace", "rccl"], ONLY="hipFree")
    assert lines.names("changed") == [*symbols("rccl"), "hipFree"]


@pytest.mark.parametrize("length", [0, 1, 30])
def test_short_tables_are_traced_as_far_as_they_go(play, length):
    core, rccl = symbols("hsa_core")[:length], symbols("rccl")[:length]
    script = lay_out("hsa_core", core) + root_of("hsa_core") + lay_out("rccl", rccl)
    trace, lines = play(script + "register hsa root 0 register rccl rccl 0 call hsa_core call rccl")
    assert names(trace) == lines.names("enter") == core + rccl
    assert not trace.notices


def test_null_entries_and_extensions_that_are_not_loaded_stay_so(play):
    script = lay_out("hsa_core", ["hsa_init", "null", "hsa_system_get_info"])
    script += lay_out("hsa_finalize_ext", version=0)
    script += root_of("hsa_core", "null", "hsa_finalize_ext")
    trace, lines = play(script + "load changed hsa_core changed hsa_finalize_ext")
    assert lines.names("changed") == ["hsa_init", "hsa_system_get_info"]
    assert not trace.notices


def test_the_end_of_a_longer_table_is_left_alone_and_reported(play):
    script = lay_out("rccl", [*symbols("rccl"), "newer", "newer"])
    script += lay_out("hsa_core", [*symbols("hsa_core"), "newer"]) + root_of("hsa_core")
    trace, lines = play(script + "register rccl rccl 0 load changed rccl changed hsa_core")
    assert lines.names("changed") == symbols("rccl") + symbols("hsa_core")
    for gap in (
        "the last 2 of the functions in RCCL's",
        "the last 1 of the functions in HSA's core",
    ):
        assert any(gap in remark for remark in remarks(trace))
        assert f"tools are not told of {gap}" in trace.recording.stderr


@pytest.mark.parametrize(("root", "core", "traced"), [(4, 2, []), (3, 3, ["hsa_amd_ext"])])
def test_a_table_of_a_later_version_is_left_alone_and_reported(play, root, core, traced):
    script = lay_out("hsa_core", version=core) + lay_out("hsa_amd_ext")
    script += root_of("hsa_core", "hsa_amd_ext", version=root)
    trace, lines = play(script + "load changed hsa_core changed hsa_amd_ext")
    assert lines.names("changed") == [symbol for table in traced for symbol in symbols(table)]
    (remark,) = remarks(trace)
    assert f"whose version {max(root, core)} is newer than Furrow" in remark


@pytest.mark.parametrize(
    ("length", "absent"), [(48, ("_spm_", "_engine")), (51, ("_engine",)), (55, ())]
)
def test_each_layout_of_rocm_5s_extension_table(play, length, absent):
    entries = [name for name in symbols("hsa_amd_ext") if not any(part in name for part in absent)]
    script = lay_out("hsa_amd_ext", entries[:length], version=1) + root_of("null", "hsa_amd_ext")
    trace, lines = play(script + "load call hsa_amd_ext")
    assert lines["sent"] == lines["arrived"] == lines["enter"]
    assert names(trace) == entries[:length]


@pytest.mark.parametrize("way", ["load", "register hsa root 0"])
def test_hsa_is_traced_again_after_its_last_shut_down(play, way):
    life = lay_out("hsa_core", ["hsa_init", "hsa_shut_down"]) + root_of("hsa_core")
    end = " unload\n" * (way == "load")
    trace, _ = play(f"{life}{way} call hsa_core {end}" * 2)
    assert names(trace) == ["hsa_init", "hsa_shut_down"] * 2


def test_a_second_copy_of_a_runtime_keeps_its_own_functions(play, programs):
    table = lay_out("rccl")
    script = f"{table} register rccl rccl 0 open {programs.runtime('libother.so')}\n"
    trace, lines = play(f"{script}{table} register rccl rccl 1 changed rccl")
    assert not lines["changed"]
    assert "a second copy of RCCL's table" in remarks(trace)[0]


def test_a_second_copy_of_a_runtime_with_no_table_is_left_alone_and_reported(play, programs):
    first, second = programs.runtime(HIP), programs.runtime("libamdhip64.so.6")
    trace, lines = play(f"open {first} direct hipInit open {second} direct hipDeviceReset")
    assert lines.names("arrived") == ["hipInit", "hipDeviceReset"]
    assert names(trace) == ["hipInit"]
    assert f"a second copy of a runtime, {second}" in remarks(trace)[0]
    assert "a second copy of a runtime" in trace.recording.stderr.partition("Exited")[0]


@pytest.fixture
def amds_sdk(build):
    return build.library("calls/amds_sdk.c", "-D_GNU_SOURCE", output="librocprofiler-sdk.so.1")


def gaps(trace):
    return [each["message"] for each in trace.summary["notices"] if each["key"] == "not_followed"]


@pytest.mark.parametrize("way", ["opened", "preloaded", "after a runtime"])
def test_runtimes_go_to_amds_sdk_where_the_process_has_that(furrow, programs, build, amds_sdk, way):
    early = f"{lay_out('rccl')} register rccl rccl 0" * (way == "after a runtime")
    script = f"open {programs.runtime()} {early} open {amds_sdk} open {programs.runtime()}\n"
    script += ALL_OF_HSA + "register hsa root 0 changed hsa_core"
    env = build.preloading(amds_sdk) if way == "preloaded" else {}
    trace = furrow.record(programs.caller, input=script, env=env)
    assert trace.recording.stdout == "older tools: unset\nhanded hsa\n"
    (gap,) = gaps(trace)
    assert "AMD's own ROCprofiler-SDK" in gap and not trace.summary["complete"]


@pytest.mark.parametrize("has_tool", [True, False])
def test_a_later_sdk_of_amds_is_handed_tables_if_it_has_a_tool(
    furrow, build_tree, amds_sdk, has_tool
):
    """Register goes on calling the first library that it loaded."""
    script = f"""if True:
        import ctypes, os
        first = ctypes.CDLL("{build_tree}/lib/furrow/libfurrow-amd.so")
        def register():
            table = ctypes.pointer(ctypes.c_size_t(8))
            first.rocprofiler_set_api_table(b"rccl", 0, 0, ctypes.byref(table), 1)
        register()
        ctypes.CDLL("{amds_sdk}")
        os.environ["ROCPROFILER_REGISTER_FORCE_LOAD"] = "{has_tool:d}"
        register()
    """
    done = furrow.record(need("python3"), "-c", script).recording
    assert done.stdout == "older tools: unset\n" + "handed rccl\n" * has_tool


def test_a_runtime_that_is_closed_and_opened_is_redirected_again(play, programs):
    trace, _ = play(f"open {programs.runtime(RCCL)} direct ncclGroupEnd close\n" * 3)
    assert names(trace) == ["ncclGroupEnd"] * 3


def test_nvidias_nccl_and_a_runtime_that_registers_are_not_redirected(play, programs):
    registering = programs.runtime(HIP, "-Wl,--defsym,rocprofiler_register_library_api_table=newer")
    script = f"open {programs.runtime('libnccl.so.2')} direct ncclGroupEnd\n"
    trace, lines = play(f"{script} open {registering} direct hipDeviceReset")
    assert lines.names("arrived") == ["ncclGroupEnd", "hipDeviceReset"]
    assert not lines["enter"] and not names(trace)


def test_a_process_with_no_amd_runtime_gets_no_sdk_and_no_new_names(furrow):
    probe = """if True:
        import ctypes
        names = "hipMalloc ncclSend OnLoad".split()
        print([name for name in names if hasattr(ctypes.CDLL(None), name)], end=" ")
        print("librocprofiler-sdk.so" in open("/proc/self/maps").read())
    """
    assert furrow.record(need("python3"), "-c", probe).recording.stdout == "[] False\n"


def linked_program(programs, *flags):
    hip = programs.runtime(HIP, f"-Wl,--version-script={PROGRAMS}/calls/without_rccl.map")
    rccl = programs.runtime(RCCL, "-Wl,--hash-style=sysv")
    paths = [f"-Wl,-rpath,{library.parent}" for library in (hip, rccl)]
    return programs.build("calls/linked.c", *programs.flags, *flags, hip, rccl, *paths)


LINKED_CALLS = ["hipDeviceReset", "hipDeviceSynchronize", "hipGetLastError", "hipGetLastError"]
LINKED_CALLS += ["hipCtxSynchronize", "ncclGroupEnd"]


@pytest.mark.parametrize("flags", ["-Wl,-z,lazy", "-Wl,-z,now -fno-plt", "-no-pie -fno-pic"])
def test_every_binding_is_redirected_but_a_runtimes_own(furrow, programs, flags):
    trace = furrow.record(linked_program(programs, *flags.split()))
    assert names(trace) == LINKED_CALLS
    lines = Lines(trace.recording)
    assert lines.names("arrived") == [*LINKED_CALLS, "hipDeviceSynchronize", "ncclGroupStart"]
    assert lines.names("equal") == ["1"]


def test_a_tool_and_another_interposer_need_no_recorder(furrow, programs, build):
    env = build.preloading(build.library("calls/interposer.c", "-D_GNU_SOURCE"), programs.tool)
    lines = Lines(run(linked_program(programs), env={**env, "INTERCEPT": "1"}))
    assert lines.names("enter") == LINKED_CALLS
    assert lines.names("interposed") == ["hipDeviceReset"]
    assert lines.names("intercepted") == ["hipDeviceSynchronize"]


def test_a_library_that_the_user_gave_rocprofiler_register_stays(furrow):
    env = {"ROCPROFILER_REGISTER_LIBRARY": "/opt/theirs.so"}
    done = furrow.record("printenv", "ROCPROFILER_REGISTER_LIBRARY", env=env).recording
    assert done.stdout == "/opt/theirs.so\n"
    assert "gives them to /opt/theirs.so" in done.stderr
    assert "gives them to /opt/theirs.so" in furrow("doctor", env=env).stdout


def counted(bed, *command):
    untraced = bed.run(*bed.counting_calls(*command))
    return untraced.stdout, bed.counted_calls()


@pytest.mark.parametrize("scenario", ["work", "failures", "init_twice", "rocminfo"])
def test_the_real_hsa_runtime_gives_exact_counts(furrow, bed, scenario):
    command = bed.rocminfo if scenario == "rocminfo" else [bed.hsa_program, scenario]
    output, expected = counted(bed, *command)
    if scenario == "init_twice":
        expected["hsa_init"] -= 1
    if scenario == "failures":  # one call comes before hsa_init, and one after hsa_shut_down
        expected -= Counter(["hsa_system_get_info", "hsa_shut_down"])
    trace = furrow.record(*command, env=bed.env())
    assert trace.recording.stdout == output
    assert Counter(names(trace)) == +expected
    assert not trace.notices


@pytest.mark.parametrize("scenario", ["work", "failures"])
def test_the_real_hip_runtime_gives_exact_counts(furrow, bed, scenario):
    output, expected = counted(bed, bed.hip_program, scenario)
    trace = furrow.record(bed.hip_program, scenario, env=bed.env())
    assert trace.recording.stdout == output
    in_hip = Counter(line["name"] for line in trace.select(domain="hip"))
    assert in_hip == {name: count for name, count in expected.items() if "hip" in name}
    assert any(re.search(r"\bhip\w+/hsa_", path) for path in trace.paths())


def test_failed_calls_are_recorded_with_their_arguments_and_results(furrow, bed):
    trace = furrow.record(bed.hip_program, "failures", env=bed.env())
    null, huge = (line["args"] for line in trace.select(name="hipMalloc"))
    assert null == {"ptr": "0x0", "size": 16, "result": 1}
    assert (huge["size"], huge["result"]) == (1 << 50, 2)


@pytest.mark.parametrize("program", ["hsa_program", "hip_program"])
def test_with_no_gpu_the_program_fails_as_it_would(furrow, bed, program):
    command = [getattr(bed, program), "init" if program == "hsa_program" else "work"]
    untraced = bed.run(*command, gpus=0, status=None)
    status = untraced.returncode if untraced.returncode >= 0 else None
    trace = furrow.record(*command, env=bed.env(gpus=0), status=status)
    assert trace.recording.stdout == untraced.stdout
    assert not trace.select(domain="hsa")
    assert bool(trace.select(domain="hip")) == (program == "hip_program")


@pytest.mark.parametrize("way", ["preloaded", "listed"])
def test_a_tool_sees_the_real_runtimes_with_no_recorder(furrow, bed, programs, way):
    env = {"LD_PRELOAD": programs.tool}
    if way == "listed":
        env = {"ROCP_TOOL_LIBRARIES": programs.tool, "LD_PRELOAD": programs.sdk}
    _, expected = counted(bed, bed.hip_program, "failures")
    lines = Lines(run(bed.hip_program, "failures", env=bed.env(STEPS="1", **env)))
    seen = Counter(lines.names("exit"))
    assert seen == Counter(lines.names("stored"))
    assert all(seen[name] == count for name, count in expected.items() if "hip" in name)
    assert seen["hsa_iterate_agents"] >= 1
    assert lines.arguments("hipGetDeviceCount")["count"][3:] == ["1", "1"]
    assert lines.arguments("hipMalloc")["ptr"][3:] == ["0", "(null)"]
    assert lines.arguments("__hipUnregisterFatBinary")["modules"][3] == "0"  # it has been freed
    assert lines.arguments("hsa_agent_get_info")["agent"][4].startswith("handle=")


def test_the_users_own_hsa_tools_stay(furrow, bed, build):
    theirs = str(build.library("calls/interposer.c", "-D_GNU_SOURCE"))
    trace = furrow.record(bed.hsa_program, "init", env=bed.env(HSA_TOOLS_LIB=theirs))
    lines = Lines(trace.recording)
    assert lines.names("loaded") == lines.names("unloaded") == ["tool"]
    assert names(trace) == ["hsa_shut_down"]


def test_an_exception_passes_through_a_traced_call(furrow, bed, build):
    program = build("calls/thrower.cpp", "-lhsa-runtime64", *build.sanitizing)
    trace = furrow.record(program, env=bed.env())
    assert trace.recording.stdout == "thrown\n"
    assert trace.outline(domain="hsa") == [
        "hsa_iterate_agents",
        "hsa_signal_create",
        "hsa_shut_down",
    ]


def test_register_is_told_of_furrow_only_in_a_process_that_loads_it(furrow, programs):
    registering = programs.runtime(HIP, "-Wl,--defsym,rocprofiler_register_library_api_table=newer")
    script = f"""if True:
        import ctypes, os
        show = "echo ${{ROCPROFILER_REGISTER_LIBRARY##*/}} ${{HSA_TOOLS_ROCPROFILER_V1_TOOLS}}."
        os.system(show)
        ctypes.CDLL("{registering}")
        os.system(show)
    """

    def shown(*flags, **env):
        return furrow.record(need("python3"), "-c", script, flags=flags, env=env).recording.stdout

    assert shown() == ".\nlibfurrow-amd.so 1-furrow.\n"
    assert shown(HSA_TOOLS_ROCPROFILER_V1_TOOLS="0") == "0.\nlibfurrow-amd.so 0.\n"
    assert shown(ROCPROFILER_REGISTER_LIBRARY="theirs.so") == "theirs.so .\n" * 2
    assert shown("--trace=roctx") == ".\n.\n"
