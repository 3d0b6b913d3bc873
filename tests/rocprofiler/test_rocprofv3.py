"""The drop-in rocprofv3. Its files are read by Python's csv and json, protobuf and otf2-print."""

import csv
import json
import os
import re
import signal
import socket
import statistics
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from amd import BUSY, MIB, SCALE
from harness import TESTS, compile_schema, environment, need, run
from mpi import MPICH

YAML = (TESTS / "rocprofv3/job.yaml").read_text()
JSON = (TESTS / "rocprofv3/job.json").read_text()
STEPS = "start all repeat 3 { push step push solve sleep 1 pop mark done pop } stop 1"
STEP_COUNTS = {"all": 1, "step": 3, "solve": 3, "done": 3}


class Rocprofv3:
    def __init__(self, furrow):
        self.furrow = furrow
        self.command = furrow.build.rocm / "bin/rocprofv3"

    def __call__(self, flags, *command, **options):
        return run(self.command, *flags.split(), "--", *command, **options)

    def play(self, flags, script=STEPS, **options):
        return self(flags, *self.furrow.script(script), **options)


@pytest.fixture
def rocprofv3(furrow):
    return Rocprofv3(furrow)


def files():
    """All that is in the working folder, hidden or not."""
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def rows(name, prefix="out"):
    """Whatever is not quoted must be a number."""
    with open(f"{prefix}_{name}.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))


def column(name, key="Function", prefix="out"):
    return [row[key] for row in rows(name, prefix)]


def results():
    return json.loads(Path("out_results.json").read_bytes())["rocprofiler-sdk-tool"][0]


def pairs(entries):
    return {entry["key"]: entry["value"] for entry in entries}


def operation(data, record):
    return data["strings"]["buffer_records"][record["kind"]]["operations"][record["operation"]]


def tables(text):
    """The cells of each summary, by its title."""
    parts = re.split(r"ROCPROFV3 (.*):\n", text)[1:]
    return {
        title: [
            [cell.strip() for cell in line.split("|")[1:-1]]
            for line in body.strip().split("\n")[2:]
            if "|" in line
        ]
        for title, body in zip(parts[::2], parts[1::2], strict=True)
    }


def perfetto_events():
    """Counts them by category and name."""
    schema = compile_schema(TESTS / "support/perfetto_subset.proto", Path())
    found, categories, names = Counter(), {}, {}
    for packet in schema.Trace.FromString(Path("out_results.pftrace").read_bytes()).packet:
        categories |= {each.iid: each.name for each in packet.interned_data.event_categories}
        names |= {each.iid: each.name for each in packet.interned_data.event_names}
        for category in packet.track_event.category_iids:
            found[categories[category], names[packet.track_event.name_iid]] += 1
    return found


def test_every_format_has_the_same_markers(rocprofv3):
    done = rocprofv3.play("--marker-trace --stats -o out --output-format csv JSON pftrace")
    assert files() == [
        "out_agent_info.csv",
        "out_domain_stats.csv",
        "out_marker_api_stats.csv",
        "out_marker_api_trace.csv",
        "out_results.json",
        "out_results.pftrace",
    ]
    assert done.stderr.count("Opened result file") == len(files())
    assert (
        Path("out_marker_api_trace.csv")
        .read_text()
        .startswith(
            '"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp",'
            '"End_Timestamp"\n"MARKER_CORE_API","solve",'
        )
    )
    assert Counter(column("marker_api_trace")) == STEP_COUNTS
    assert perfetto_events() == {("marker_api", name): n for name, n in STEP_COUNTS.items()}

    data = results()
    names, records = pairs(data["strings"]["marker_api"]), data["buffer_records"]["marker_api"]
    assert sorted(names) == list(range(1, 11))
    assert [
        [
            "MARKER_CORE_API",
            names[id_],
            data["metadata"]["pid"],
            each["thread_id"],
            id_,
            each["start_timestamp"],
            each["end_timestamp"],
        ]
        for each in records
        for id_ in [each["correlation_id"]["internal"]]
    ] == [list(row.values()) for row in rows("marker_api_trace")]
    assert Counter(operation(data, each) for each in records) == {
        "roctxRangePushA": 6,
        "roctxMarkA": 3,
        "roctxRangeStartA": 1,
    }
    assert data["metadata"]["command"][1:] == STEPS.split()
    assert column("agent_info", "Name") == [agent["name"] for agent in data["agents"]]


def test_otf2_has_upstreams_layout_and_replaces_itself(rocprofv3):
    for _ in range(2):
        rocprofv3.play("--marker-trace -o out --output-format otf2")
    assert sorted(os.listdir()) == ["out_results", "out_results.def", "out_results.otf2"]
    text = run(need("otf2-print"), "out_results.otf2").stdout
    assert Counter(re.findall(r'ENTER .*Region: "(.*?)"', text)) == {
        "all": 1,
        "step": 3,
        "solve": 3,
    }
    assert text.count('"marker_api"') == 7


def test_statistics_and_summaries_follow_from_the_records(rocprofv3):
    done = rocprofv3.play("--marker-trace --stats -S -D -u usec -o out --output-format csv json")
    durations = {name: [] for name in STEP_COUNTS}
    for row in rows("marker_api_trace"):
        durations[row["Function"]].append(row["End_Timestamp"] - row["Start_Timestamp"])
    total = sum(map(sum, durations.values()))
    in_json = pairs(results()["summary"][0]["stats"]["operations"])
    printed = tables(done.stderr)
    assert list(printed) == ["MARKER_API SUMMARY", "SUMMARY"]
    assert column("marker_api_stats", "Name") == ["all", "step", "solve", "done"]
    for row, cells in zip(rows("marker_api_stats"), printed["SUMMARY"], strict=True):
        name, each = row["Name"], durations[row["Name"]]
        deviation = statistics.stdev(each) if len(each) > 1 else 0
        assert list(row.values())[1:] == pytest.approx(
            [
                len(each),
                sum(each),
                statistics.mean(each),
                100 * sum(each) / total,
                min(each),
                max(each),
                deviation,
            ],
            abs=0.006,
        )
        assert in_json[name]["sqr"] == sum(int(ns) ** 2 for ns in each)
        assert cells[:3] == [name, "MARKER_API", str(len(each))]
        assert float(cells[3]) == sum(each) / 1000
    assert [list(row.values())[:3] for row in rows("domain_stats")] == [["MARKER_API", 10, total]]


def test_a_summary_can_follow_the_programs_own_output(rocprofv3):
    done = rocprofv3.play(
        "--marker-trace -S --summary-output-file STDOUT",
        "read print mark a _exit 3",
        input="A",
        status=3,
    )
    assert done.stdout.startswith("65\n\n    ROCPROFV3 SUMMARY:\n\n    |")


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_the_files_are_written_after_a_pipe_has_closed(rocprofv3, stream):
    read_end, write_end = os.pipe()
    os.close(read_end)
    flags = f"--marker-trace -S --summary-output-file {stream} -o out"
    with open(write_end, "w") as closed:
        rocprofv3.play(flags, capture_output=False, **{stream: closed})
    assert files() == ["out_agent_info.csv", "out_marker_api_trace.csv"]
    assert Counter(column("marker_api_trace")) == STEP_COUNTS


def test_a_name_can_be_as_long_as_the_file_system_allows(rocprofv3):
    prefix = "p" * (os.pathconf(".", "PC_NAME_MAX") - len("_marker_api_trace.csv"))
    rocprofv3.play(f"--marker-trace --stats -o {prefix}")
    assert Counter(column("marker_api_trace", prefix=prefix)) == STEP_COUNTS


def test_names_stay_text(rocprofv3):
    names = ["a,b", 'say "hi"', "two\r\nlines", "=1+1", "a | b", "", os.fsdecode(b"\xff")]
    script = [word for name in names for word in ("mark", name)]
    flags = "--marker-trace --stats -S --summary-output-file sum -o out --output-format csv json"
    rocprofv3(flags, rocprofv3.furrow.build.play, *script)
    names[-1] = "\\xff"
    assert list(pairs(results()["strings"]["marker_api"]).values()) == names
    names[3] = "'=1+1"
    assert column("marker_api_trace") == names
    assert sorted(column("marker_api_stats", "Name")) == sorted(names)
    assert [len(row) for row in tables(Path("out_sum.txt").read_text())["SUMMARY"]] == [9] * 7


@pytest.mark.parametrize(
    ("ending", "status"), [("_exit 7", 7), ("abort", -signal.SIGABRT), ("raise 9", -signal.SIGKILL)]
)
def test_a_program_that_dies_gets_its_files(rocprofv3, ending, status):
    done = rocprofv3.play("--marker-trace -o out", f"push open mark last {ending}", status=status)
    assert column("marker_api_trace") == ["last", "open"]
    assert "1 record unfinished" in done.stderr


@pytest.mark.parametrize("flags", [[], ["-S", "--summary-output-file", "stdout"]])
def test_a_signal_reaches_the_program(rocprofv3, flags):
    command = [
        rocprofv3.command,
        "--marker-trace",
        "-o",
        "out",
        *flags,
        "--",
        *rocprofv3.furrow.script("push waiting print sleep 60000"),
    ]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert column("marker_api_trace") == ["waiting"]


def test_each_process_has_its_own_files(rocprofv3):
    script = "mark parent fork { mark child } exec mark again"
    rocprofv3.play("--marker-trace", script)
    found = {}
    for path in Path(socket.gethostname()).glob("*_marker_api_trace.csv"):
        pid = path.name.partition("_")[0]
        assert set(column("marker_api_trace", "Process_Id", path.parent / pid)) == {int(pid)}
        found[pid] = column("marker_api_trace", prefix=path.parent / pid)
    assert sorted(found.values()) == [["child"], ["parent", "again"]]

    assert "put %pid% in -o" in rocprofv3.play("--marker-trace -o out", script).stderr
    assert column("marker_api_trace") == ["parent", "again"]
    assert len(list(Path().glob("out_[0-9]*_marker_api_trace.csv"))) == 1


@pytest.mark.parametrize(
    ("flags", "env", "start"),
    [
        ("-d a/%tag%-%args% -o %arg2%%arg9%_x", {}, "a/play-mark_m/mx"),
        ("-o %env{WHO}%-$ENV{WHO}-%q{WHO}", {"WHO": "/a b"}, "a_b-a_b-a_b"),
        ("-o %rank%of%size%.%nid%.%r", {"OMPI_COMM_WORLD_RANK": "2", "MPI_SIZE": "4"}, "2of4.2.2"),
        ("-d=%cwd%/%job% -oout", {"SLURM_JOB_ID": "77"}, "77/out"),
        (
            "--output-dir flag",
            {"ROCPROF_OUTPUT_PATH": "no", "ROCPROF_OUTPUT_FILE_NAME": "%ppid%"},
            "flag/{parent}",
        ),
    ],
)
def test_keys_in_names(rocprofv3, flags, env, start):
    start = start.format(parent=os.getpid())
    rocprofv3.play(f"--marker-trace {flags}", "mark m", env=env)
    assert files() == [f"{start}_agent_info.csv", f"{start}_marker_api_trace.csv"]


def marks_by_file():
    paths = sorted(Path().rglob("*marker_api_trace.csv"))
    return {
        str(path).removesuffix("_marker_api_trace.csv"): [
            row["Function"] for row in csv.DictReader(path.read_text().splitlines())
        ]
        for path in paths
    }


def test_ranks_that_share_a_name_all_keep_their_records(rocprofv3):
    script = f'exec "$0" --marker-trace -o run -- {rocprofv3.furrow.build.play} mark of$PMI_RANK'
    for _ in range(2):  # the second run replaces the first
        done = run(*MPICH.launch(3), "sh", "-c", script, rocprofv3.command)
        found = marks_by_file()
        assert sorted(found.values()) == [["of0"], ["of1"], ["of2"]]
        assert all(name in ("run", f"run_rank{marks[0][-1]}") for name, marks in found.items())
        assert done.stderr.count("another rank writes") == 2


def test_ranks_that_a_script_keeps_apart_keep_their_names(rocprofv3):
    script = f'exec "$0" --marker-trace -d $PMI_RANK -o run -- {rocprofv3.furrow.build.play} mark m'
    run(*MPICH.launch(2), "sh", "-c", script, rocprofv3.command)
    assert marks_by_file() == {"0/run": ["m"], "1/run": ["m"]}


def test_keys_are_those_of_each_process(rocprofv3):
    as_torchrun = "TORCHELASTIC_RUN_ID=x WORLD_SIZE=2 RANK=$n LOCAL_RANK=gpu$n"
    script = f'for n in 0 1; do {as_torchrun} "$0" mark of$n; done'
    flags = "--marker-trace -o %rank%of%size%-%env{LOCAL_RANK}%"
    rocprofv3(flags, "sh", "-c", script, rocprofv3.furrow.build.play, env={"SLURM_PROCID": "0"})
    assert marks_by_file() == {"0of2-gpu0": ["of0"], "1of2-gpu1": ["of1"]}


@pytest.mark.parametrize("name", ["job.json", "job.yaml"])
def test_null_leaves_a_key_unset(rocprofv3, name):
    keys = '"marker_trace": true, "stats": null, "output_directory": null, "output_file": "out"'
    Path(name).write_text(f'{{"jobs": [{{{keys}}}]}}')
    rocprofv3.play(f"-i {name}", "mark m")
    assert files() == sorted([name, "out_agent_info.csv", "out_marker_api_trace.csv"])


def test_collection_periods(rocprofv3):
    flags = "--marker-trace -o out --output-format json pftrace --collection-period-unit msec"
    rocprofv3.play(f"{flags} -p 0:100:1 300:100:0", "repeat 150 { mark tick sleep 10 }")
    times = [each["start_timestamp"] for each in results()["buffer_records"]["marker_api"]]
    # Whenever the periods began, all times lie in the first 100 ms of a cycle of 400.
    assert any(all((time - first) % 400e6 < 100e6 for time in times) for first in times)
    assert times[-1] - times[0] > 700e6
    assert perfetto_events() == {("marker_api", "tick"): len(times)}


def test_a_switch_takes_a_value(rocprofv3):
    done = rocprofv3.play("--marker-trace off --kernel-trace=Yes --list-avail 0")
    assert files() == []
    assert "no file was written" in done.stderr


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--marker-trase", 2, "did you mean --marker-trace?"),
        ("--hip", 2, "could be --hip-trace or"),
        ("--stats maybe", 2, "neither true nor false"),
        ("--output-format jsno", 2, "did you mean json?"),
        ("-o", 2, "needs a value"),
        ("--pmc SQ_WAVES", 2, "hardware counters"),
        ("-L", 2, "hardware counters"),
        ("--pc-sampling-interval 1", 2, "PC sampling"),
        ("--att", 2, "thread trace"),
        ("--stats", 2, "nothing is traced"),
        ("-r -p 1:2", 2, "DELAY:DURATION:REPEAT"),
        ("-r -p nan:1:1", 2, "DELAY:DURATION:REPEAT"),
        ("-r --summary-groups (", 2, "not a regular expression"),
        ("-r -d /dev/null/x", 1, "cannot make the folder"),
        ("-i absent.yaml", 1, "No such file"),
        ("-i counters.txt", 1, "hardware counters"),
        (
            f"-i {TESTS}/rocprofv3/job.yaml -o other",
            1,
            "line 4: output_file is 'out', but --output-file is 'other'",
        ),
    ],
)
def test_wrong_options_run_nothing(rocprofv3, flags, status, message):
    assert message in rocprofv3(flags, "touch", "ran", status=status).stderr
    assert os.listdir() == []


def test_a_missing_program(rocprofv3):
    assert "goes after --" in run(rocprofv3.command, "--marker-trace", "./app", status=2).stderr
    rocprofv3("--marker-trace -d results", "./absent", status=127)
    assert os.listdir() == []


AS_SAVED = {
    "clean.yaml": YAML.encode(),
    "bom.yml": YAML.encode("utf-8-sig"),
    "utf16.yaml": YAML.encode("utf-16"),
    "cr.yaml": YAML.replace("\n", "\r").encode(),
    "crlf.YAML": YAML.replace("\n", "\r\n").encode(),
    "case.yaml": YAML.replace("jobs", "Jobs")
    .replace("marker_trace: true", "Marker-Trace: YES")
    .encode(),
    "comments.yaml": ("# tracing\n---\n" + YAML.replace("\n", " # why\n\n")).encode(),
    "empty.yaml": (YAML + "    pmc: []\n    output_directory:\n    log_level: ''\n  -\n").encode(),
    "merged.yaml": (
        "base: &base {stats: true, output_file: no}\n" + YAML.replace("stats: true", "<<: *base")
    ).encode(),
    "clean.json": JSON.encode(),
    "bom.json": JSON.replace("\n", "\r\n").encode("utf-8-sig"),
    "comments.json": JSON.replace("true,", '"True", // why').encode(),
    "empty.json": JSON.replace('"stats"', '"pmc": [], "preload": null, "": "", "STATS"').encode(),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_input_files_as_people_save_them(rocprofv3, name):
    Path(name).write_bytes(AS_SAVED[name])
    rocprofv3.play(f"-i {name} --stats --output-format json csv", "mark m")
    assert len(list(Path().glob("out_*"))) == 6
    assert list(tables(Path("out_summary.txt").read_text())) == ["MARKER_API SUMMARY"]


WRONG = {
    "key.yaml": (
        YAML.replace("stats", "stat"),
        "line 3: a job has no key 'stat'; did you mean stats?",
    ),
    "key.json": (
        JSON.replace("stats", "stat"),
        "line 5: a job has no key 'stat'; did you mean stats?",
    ),
    "value.yaml": (YAML.replace("stats: true", "stats: 2"), "line 3: stats: '2' is neither"),
    "twice.yaml": (YAML + "    stats: false\n", "line 8: stats is 'false', but twice.yaml, line 3"),
    "counters.yaml": (YAML + "    pmc: [SQ_WAVES]\n", "line 8: pmc: it needs the GPU's hardware"),
    "outside.yaml": (YAML + "kernel_trace: true\n", "line 8: kernel_trace belongs inside a job"),
    "indent.yaml": (YAML.replace("    stats", "      stats"), "line 3: this is not YAML"),
    "tab.yaml": (YAML.replace("  ", "\t"), "line 2: this is not YAML: it has a tab"),
    "nbsp.yaml": (YAML.replace("stats: ", "stats:\xa0"), "line 3: this is not YAML: it has a no-b"),
    "nul.json": (JSON.replace('out"', 'out\\u0000"'), "line 6: output_file has a control"),
    "loop.yaml": ("jobs: &all [*all]", "line 1: this is nested too deeply"),
    "stray.yaml": ("jobs: [{stats: true}]\n---\n,\n", "line 3: this is not YAML: a stray char"),
    "trailing.yaml": ("{jobs: [{stats: true}]},", "line 1: this is not YAML: a stray char"),
    "aliases.yaml": (
        "[&a0 x" + "".join(f", &a{n + 1} [{f'*a{n}, ' * 50}]" for n in range(6)) + "]",
        "line 1: with its aliases written out, this is too large",
    ),
    "blank.yaml": ("", "line 1: the file needs the key `jobs`"),
    "comma.json": (JSON.replace('"summary"\n', '"summary",\n'), "line 10: this is not JSON"),
    "utf16.json": ("\0".join(JSON), "line 1: this is not UTF-8"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_input_file_is_told_by_line(rocprofv3, name):
    text, message = WRONG[name]
    Path(name).write_text(text)
    assert f"{name}, {message}" in rocprofv3(f"-i {name}", "touch", "ran", status=1).stderr
    assert files() == [name]


def test_each_job_runs_the_program(rocprofv3):
    Path("jobs.yaml").write_text("jobs: [{output_format: csv}, {output_format: json}]")
    done = rocprofv3.play("-i jobs.yaml --marker-trace -o out", "mark m print")
    assert done.stdout == "0\n0\n"
    assert files()[1:] == [
        "pass_1/out_agent_info.csv",
        "pass_1/out_marker_api_trace.csv",
        "pass_2/out_results.json",
    ]
    assert rocprofv3.play("-i jobs.yaml -r", "print _exit 4", status=4).stdout == "0\n"


def test_a_failed_write_leaves_no_half_and_keeps_the_recording(rocprofv3):
    limited = ["prlimit", f"--fsize={8 * MIB}", rocprofv3.command, "--marker-trace", "-o", "out"]
    done = run(*limited, "--", *rocprofv3.furrow.script("repeat 200000 { push a pop }"), status=1)
    assert "cannot write" in done.stderr
    assert list(Path().glob("out*")) == []
    assert rocprofv3.furrow.open(re.search("kept in (.*), which", done.stderr)[1]).counts == {
        "a": 200000
    }


@pytest.fixture
def on_hip(rocprofv3, bed):
    return lambda flags: rocprofv3(f"{flags} -o out", bed.hip_program, "work", "2", env=bed.env())


def test_device_work_is_what_the_gpu_did(on_hip, bed):
    on_hip("--sys-trace -M --output-format csv json pftrace")
    log, data = bed.take_log(), results()
    kernels = rows("kernel_trace")
    assert (
        Counter(row["Kernel_Name"] for row in kernels)
        == Counter(f"{work.detail}.kd" for work in log if work.kind == "kernel")
        == {f"{BUSY}.kd": 2, f"{SCALE}.kd": 2}
    )
    scale = next(row for row in kernels if SCALE in row["Kernel_Name"])
    assert list(scale.values())[-6:] == [64, 2, 1, 1024, 6, 2]
    for row in kernels:
        assert data["kernel_symbols"][int(row["Kernel_Id"])]["kernel_name"] == row["Kernel_Name"]

    calls = {row["Correlation_Id"]: row["Function"] for row in rows("hip_api_trace")}
    assert {calls[row["Correlation_Id"]] for row in kernels} == {"hipLaunchKernel"}
    ids = [
        id_
        for name in ("hip", "hsa", "marker")
        for id_ in column(f"{name}_api_trace", "Correlation_Id")
    ]
    assert len(set(ids)) == len(ids)

    types = {row["Node_Id"]: row["Agent_Type"] for row in rows("agent_info")}
    assert {types[row["Agent_Id"]] for row in kernels} == {"GPU"}
    assert Counter(
        (row["Direction"], types[row["Source_Agent_Id"]], types[row["Destination_Agent_Id"]])
        for row in rows("memory_copy_trace")
    ) == {
        ("MEMORY_COPY_HOST_TO_DEVICE", "CPU", "GPU"): 2,
        ("MEMORY_COPY_DEVICE_TO_HOST", "GPU", "CPU"): 2,
    }
    assert {each["bytes"] for each in data["buffer_records"]["memory_copy"]} == {MIB}
    assert ("GPU", MIB) in {
        (types[row["Agent_Id"]], row["Allocation_Size"]) for row in rows("memory_allocation_trace")
    }
    assert Counter(category for category, _ in perfetto_events().elements()) == {
        key: len(records) for key, records in data["buffer_records"].items() if records
    }


def test_the_parts_of_an_api_are_chosen_apart(on_hip):
    on_hip("--hip-compiler-trace --hsa-amd-trace")
    assert set(column("hip_api_trace", "Domain")) == {"HIP_COMPILER_API"}
    assert set(column("hsa_api_trace", "Domain")) == {"HSA_AMD_EXT_API"}
    assert len(list(Path().glob("out_*"))) == 3


@pytest.mark.parametrize(
    ("flag", "names"),
    [
        ("", {"busy(unsigned long)", "void physics::scale<float>(float*, float)"}),
        ("-T", {"busy", "scale"}),
        ("--kernel-rename", {"step"}),
    ],
)
def test_names_of_kernels(on_hip, flag, names):
    on_hip(f"--kernel-trace {flag} --output-format csv json pftrace")
    data = results()
    new_names = pairs(data["strings"]["correlation_id"]["external"])
    assert set(column("kernel_trace", "Kernel_Name")) == names
    assert set(perfetto_events()) == {("kernel_dispatch", name) for name in names}
    assert names == {
        new_names.get(each["correlation_id"]["external"])
        or data["kernel_symbols"][each["dispatch_info"]["kernel_id"]]["formatted_kernel_name"]
        for each in data["buffer_records"]["kernel_dispatch"]
    }


@pytest.fixture
def made_up(build):
    return build("made_up_launches.cpp", "-std=c++20", f"-I{TESTS.parent}/src", *build.roctx)


def test_a_mark_names_kernels_until_its_range_ends(rocprofv3, made_up):
    done = rocprofv3("--kernel-trace --marker-trace --kernel-rename -S -o out", made_up)
    names = ["plain", "first", "range", "inner", "inner", "first"]
    assert column("kernel_trace", "Kernel_Name") == names
    assert ["inner", "MARKER_API", "3"] in [row[:3] for row in tables(done.stderr)["SUMMARY"]]


def test_rccl_and_scratch(rocprofv3, made_up):
    rocprofv3("--rccl-trace --scratch-memory-trace -o out", made_up)
    assert [list(row.values())[:2] for row in rows("rccl_api_trace")] == [
        ["RCCL_API", "ncclAllReduce"]
    ]
    assert column("scratch_memory_trace", "Operation") == [
        "SCRATCH_MEMORY_ALLOC",
        "SCRATCH_MEMORY_FREE",
    ]
    assert len(files()) == 3


def test_it_works_from_a_moved_prefix(rocprofv3, build_tree):
    run("cmake", "--install", build_tree, "--prefix", "first")
    rocprofv3.command = (
        Path("first").rename("moved here").absolute() / "lib/furrow/rocm/bin/rocprofv3"
    )
    done = rocprofv3(
        "--marker-trace -o out",
        "sh",
        "-c",
        'echo "$LD_LIBRARY_PATH"; "$0" mark m',
        rocprofv3.furrow.build.play,
    )
    assert "moved here" in done.stdout
    assert column("marker_api_trace") == ["m"]
