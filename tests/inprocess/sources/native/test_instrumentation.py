"""furrow/instrumentation.h with each back end, and all dialects together."""

import signal

import pytest

import vendors
from harness import COMPILERS, PROGRAMS, each_compiler, need, run

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
PATHS = {"step": 100, "step/force": 100, "step/update": 50} | {f"part {n}": 10 for n in range(3)}


@pytest.fixture
def header(build_tree):
    return [f"-I{build_tree}/include"]


@pytest.fixture
def native(header):
    return [*header, "-DFURROW_USE_NATIVE=1"]


@pytest.fixture
def scenarios(build, native):
    return build("dialects/native.c", *native, *build.roctx)


@each_compiler
@pytest.mark.parametrize("language", [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]], ids=" ".join)
@pytest.mark.parametrize("back_end", ["native", "nvtx", "roctx", "itt"])
def test_each_back_end_gives_the_same_ranges(furrow, build, header, family, language, back_end):
    if "-xc++" in language:
        language = [*language, "-Wold-style-cast", "-Wzero-as-null-pointer-constant"]
    needs = {"native": list, "nvtx": vendors.nvtx, "roctx": lambda: build.roctx, "itt": vendors.itt}
    source = [*language, PROGRAMS / "dialects/instrumented.c", "-xnone"]
    choice = f"-DFURROW_USE_{back_end.upper()}="
    compiler = need(COMPILERS[family][".c"])
    run(
        compiler,
        *STRICT,
        *header,
        choice,
        "-fno-exceptions",
        "-Wno-unused-command-line-argument",
        *source,
        *needs[back_end](),
    )

    assert run("./a.out").stdout == "50\n"
    trace = furrow.record("./a.out")
    assert (trace.paths(), trace.notices) == (PATHS, {})
    assert {line["domain"] for line in trace.select()} == {back_end.replace("native", "user")}
    instants = trace.select("mark") + trace.select("counter")
    assert [line["name"].partition(" = ")[0] for line in instants] == ["done", "energy"]
    assert "-2.5" in str(instants[1])


def test_an_id_picks_a_colour_from_the_palette_of_its_level(furrow, build, header):
    program = build("dialects/instrumented.c", *header, "-DFURROW_USE_NVTX", *vendors.nvtx())
    colours = {row["name"]: row["color"] for row in furrow.record(program).summary["ranges"]}
    assert len({colours["step"], colours["force"], colours["update"]}) == 3


@each_compiler
def test_with_no_back_end_it_compiles_to_nothing(header, family):
    def compiled(body):
        source = f"#include <furrow/instrumentation.h>\nint f(int x) {{ {body} return x; }}"
        command = [need(COMPILERS[family][".c"]), "-O1", "-S", "-o-", "-xc", "-", *header]
        text = run(*command, "-DFURROW_USE_NVTX=0", input=source).stdout
        return [line for line in text.splitlines() if not line.startswith(".L")]

    calls = 'FURROW_TRACE_SCOPE("a", 1); traceMark("b"); traceCounter("c", x);'
    assert compiled(calls) == compiled("")


def test_two_back_ends_do_not_compile(native):
    source = PROGRAMS / "dialects/instrumented.c"
    done = run("gcc", "-fsyntax-only", *native, "-DFURROW_USE_ITT", source, status=1)
    assert "Choose only one of" in done.stderr


@pytest.mark.parametrize("flags", ["-O0", "-O3 -flto", "-no-pie -fno-pie", "-masm=intel"])
def test_native_however_it_is_built(furrow, build, native, flags):
    if "masm" in flags and run("uname", "-m").stdout != "x86_64\n":
        pytest.skip("this is not x86-64")
    assert furrow.record(build("dialects/instrumented.c", *native, *flags.split())).paths() == PATHS


def test_native_in_a_static_program(build, native):
    assert run(build("dialects/instrumented.c", *native, "-static")).stdout == "50\n"


@pytest.mark.parametrize("flags", ["--ring-size=32k", "--clock=system", "--exclude=other"])
def test_native_threads(furrow, scenarios, flags):
    assert furrow.record(scenarios, "threads", flags=[flags]).counts == {"literal": 800_000}


def test_native_literals_after_their_slots_are_reused(furrow, scenarios):
    counts = furrow.record(scenarios, "evicted").counts
    assert counts == {"literal": 10_005} | {str(number): 1 for number in range(10_000)}


def test_native_pause_and_misuse(furrow, scenarios):
    trace = furrow.record(scenarios, "paused")
    assert (trace.paths(), trace.notices) == ({"literal": 15}, {"paused": 1, "unmatched_pop": 1})


def test_native_leaves_dlerror_alone(furrow, scenarios):
    assert "/no/such/library" in run(scenarios, "pending_error").stdout
    assert "/no/such/library" in furrow.record(scenarios, "pending_error").recording.stdout


@pytest.mark.usefixtures("furrow")  # for its empty folder
def test_itt_back_end_gives_no_null_domain_to_older_macros(header):
    older = "#include <ittnotify.h>\n"
    for name in ("task_begin", "task_end", "marker"):
        older += f"#undef __itt_{name}\n#define __itt_{name}(d, ...) (void)(d)->flags\n"
    source = older + (PROGRAMS / "dialects/instrumented.c").read_text()
    run("gcc", *header, "-DFURROW_USE_ITT", "-xc", "-", "-xnone", *vendors.itt(), input=source)
    assert run("./a.out").stdout == "50\n"


def test_native_fork_and_kill(furrow, scenarios):
    trace = furrow.record(scenarios, "forked", "killed", status=-signal.SIGKILL)
    assert sorted(row["count"] for row in trace.summarize("--by=process")["ranges"]) == [7, 11]
    assert trace.summary["unfinished"] == 1


def test_native_literals_of_a_library_that_takes_anothers_place(furrow, build, native, scenarios):
    plugins = {
        variable: build.library("dialects/native.c", *native, *build.roctx, f'-DPLUGIN="{name}"')
        for variable, name in (("FIRST", "one"), ("SECOND", "two"))
    }
    assert furrow.record(scenarios, "plugins", env=plugins).counts == {"one": 5, "two": 5}


@each_compiler
def test_all_dialects_and_openmp_nest_on_one_timeline(furrow, build, native, family):
    flags = ["-fopenmp", *native, *vendors.nvtx(), *vendors.itt(), *build.roctx]
    trace = furrow.record(build("dialects/mixed.c", *flags, family=family))
    inside = "implicit task/itt/critical/user/nvtx/roctx"
    paths = trace.paths()
    assert (paths[f"roctx/nvtx/parallel/{inside}"], paths[inside]) == (500, 1000)
    annotated = [line for line in trace.select() if line["domain"] != "openmp"]
    assert all(line["name"] == line["domain"] for line in annotated)  # none from libomp's own ITT
    assert (len(annotated), trace.select("mark", domain="itt")) == (7000, [])
    assert (trace.summary["unfinished"], trace.summary["misuse"]) == (0, 0)
