"""The notation of the tables of functions, and the C++ that is made of it."""

import os
import sys

import pytest

from api.generator import cupti, mpi, sdk
from api.generator.__main__ import generate
from api.generator.notation import TableError, read_table
from harness import PROGRAMS, TESTS, run

ROOT = TESTS.parent


@pytest.fixture
def write(tmp_path):
    def write_table(text, name="toy"):
        path = tmp_path / f"{name}.api"
        path.write_text(text)
        return path

    return write_table


def test_a_prototype_is_taken_apart(write):
    text = "table calls\nconst char* f(unsigned int n, int (*each)(int, void*), char **out); # why"
    (function,) = read_table(write(text)).functions
    assert (function.result, function.name, function.line.number) == ("const char*", "f", 2)
    assert [(each.type, each.name) for each in function.parameters] == [
        ("unsigned int", "n"),
        ("int (*)(int, void*)", "each"),
        ("char **", "out"),
    ]


def test_arguments_go_by_their_underlying_types(write):
    text = """table calls
        typedef int64_t offset
        typedef offset place
        int f(const place a, size_t b, float c, place* result)"""
    table = read_table(write(text))
    assert table.arguments(table.functions[0]) == "s a,u b,r c,a result_out"


def test_own_attributes_come_before_those_of_the_first_match(write):
    text = """table calls
        match put_later
        match put*|get role=launch detail=fill
        int put_later()
        int put_now() role=wait
        int get()
        int get_more()"""
    table = read_table(write(text))
    assert [table.attributes(each) for each in table.functions] == [
        {},
        {"role": "wait", "detail": "fill"},
        {"role": "launch", "detail": "fill"},
        {},
    ]


@pytest.mark.parametrize(
    ("text", "number", "cause"),
    [
        ("", 1, "there is no function"),
        ("# a\nint f()", 2, "starts with its kind"),
        ("table chair\nint f()", 1, "the kinds of table are calls, cupti, mpi, sdk"),
        ("table calls\ntable calls", 2, "one table"),
        ("table calls colour=red\nint f()", 1, "'colour' is not an attribute"),
        ("table calls\n\nint f(int a", 3, "expected a function"),
        ("table calls\nint f", 2, "expected a function"),
        ("table calls\nint f(int)", 2, "expected a type and a name"),
        ("table calls\nint f(unsigned int)", 2, "expected a type and a name"),
        ("table calls\nint f(int a, ...)", 2, "found '...'"),
        ("table calls\nint f(int a, long a)", 2, "two parameters are named 'a'"),
        ("table calls\nint f(struct Big a)", 2, "'struct Big' is not a number or a pointer"),
        ("table calls\nstatus f()", 2, "add a typedef"),
        ("table calls\ntypedef a a\nint f()", 2, "'a' is not a number or a pointer"),
        ("table calls\ntypedef int a\ntypedef long a", 3, "has a typedef already"),
        ("table calls\nf()", 2, "needs the type of its result"),
        ("table calls\nint f()\nint f()", 3, "'f' is on line 2 already"),
        ("table calls\nint f|g()", 2, "several names"),
        ("table calls\nint f() rol=wait", 2, "it takes role, detail"),
        ("table calls\nint f() role=wait fast", 2, "found 'fast'"),
        ("table calls\nint f() role=wait role=call", 2, "given twice"),
        ("table calls\nmatch *f role=wait", 2, "may end in *"),
        ("table calls\nparameter a", 2, "only MPI's table"),
        (f"table calls\nint f({', '.join(f'int a{n}' for n in range(29))})", 2, "at most 28"),
        ("table cupti\nf(int a) effect=copy", 2, "it takes none"),
        ("table cupti\nmatch f status=maybe\nf()", 2, "'status' is one of yes, no"),
        ("table mpi\nparameter a record=all\nf(int a)", 2, "'record' is one of number"),
        ("table mpi\nparameter a record=communicator\nf(int a)", 2, "needs a use"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(write, text, number, cause):
    path = write(text)
    with pytest.raises(TableError) as caught:
        generate([path])
    assert str(caught.value).startswith(f"{path}:{number}: ")
    assert cause in str(caught.value)


def test_two_tables_may_not_share_a_name(write):
    path = write("table calls\nint f()")
    with pytest.raises(TableError, match="has the same name"):
        generate([path, path])


def command(folder, *tables, **options):
    return run(sys.executable, "-B", "-m", "api.generator", folder, *tables, cwd=ROOT, **options)


def test_the_command_gives_one_line_for_a_bad_table_and_writes_nothing(write, tmp_path):
    path = write("table calls\nint f(int)")
    done = command(tmp_path / "out", path, status=1)
    assert done.stderr.startswith(f"{path}:2: ")
    assert done.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_only_files_that_change_are_written(write, tmp_path):
    out = tmp_path / "out"
    command(out, write("table calls\nint f()"))
    for file in out.iterdir():
        os.utime(file, (1, 1))
    command(out, write("table calls\nint f() role=wait"))
    assert [file.name for file in out.iterdir() if file.stat().st_mtime != 1] == ["toy_calls.h"]


def test_members_of_cuptis_structs_are_aligned(write):
    table = read_table(write("table cupti\nf(uint8_t a, float b, uint16_t c, void* d)"))
    expected = [("u", 1, 0), ("r", 4, 4), ("u", 2, 8), ("a", 8, 16)]
    assert cupti.layout(table, table.functions[0]) == expected


MPI = """table mpi
    parameter count use=count record=count large=yes
    parameter fh use=file record=communicator
    parameter offset record=number
    MPI_Recv(int count, int tag, MPI_Status* status) nonblocking=MPI_Irecv persistent=MPI_Recv_init
    MPI_Barrier() detail=barrier persistent=MPI_Barrier_init
    MPI_File_read(MPI_File fh, MPI_Offset offset, int count)"""


def test_mpis_forms_get_their_parameters(write):
    variants = mpi.variants(read_table(write(MPI)))
    assert {each.name: " ".join(p.name for p in each.parameters) for each in variants} == {
        "MPI_Recv": "count tag status",
        "MPI_Recv_c": "count tag status",
        "MPI_Irecv": "count tag request",
        "MPI_Irecv_c": "count tag request",
        "MPI_Recv_init": "count tag request",
        "MPI_Recv_init_c": "count tag request",
        "MPI_Barrier": "",
        "MPI_Barrier_init": "info request",
        "MPIX_Barrier_init": "info request",
        "MPI_File_read": "fh offset count",
        "MPI_File_read_c": "fh offset count",
    }


def test_what_mpis_calls_record(write):
    table = read_table(write(MPI))
    layouts = {each.name: mpi.layout(table, each) for each in mpi.variants(table)}
    assert "{kFirstPlace + 0, 32, false}" in layouts["MPI_Recv"][0]
    assert "{kFirstPlace + 0, 0, false}" in layouts["MPI_Recv_c"][0]
    assert layouts["MPI_File_read"][1] == "u bytes,u communicator,s offset"
    assert "Role::kMpiCall, Detail::kBarrier" in layouts["MPI_Barrier"][0]
    assert "Role::kMpiCall, Detail::kNone" in layouts["MPI_Barrier_init"][0]


def test_the_sdks_ids_and_arguments(write):
    table = read_table(write("table sdk ids=ID\nint f(void (*g)(int, int), int n)\nh()\nspare"))
    assert sdk.ids(table).split() == [
        "ID_NONE",
        "=",
        "-1,",
        "ID_f,",
        "ID_h,",
        "ID_spare,",
        "ID_LAST",
    ]
    assert " ".join(sdk.arguments(table).split()) == (
        "struct { void (*g)(int, int); int n; } f; "
        "struct { rocprofiler_toy_api_no_args no_args; } h;"
    )


def compile_with(table, build_tree, tmp_path, *flags, **options):
    command(tmp_path / "generated", table)
    includes = [f"-I{folder}" for folder in (tmp_path, ROOT / "src", build_tree / "include")]
    return run("g++", "-std=c++20", *includes, PROGRAMS / "wrapped_calls.cpp", *flags, **options)


TOY = """table calls domain=nccl library=libtoy.so
    typedef struct Toy* toy_t
    spare
    double toy_scale(toy_t toy, int16_t by, float bias) role=wait
    void toy_reset()"""


def test_a_table_with_a_library_is_a_whole_source(write, build_tree, tmp_path):
    compile_with(write(TOY), build_tree, tmp_path, "-o", tmp_path / "toy")
    assert run(tmp_path / "toy").stdout.splitlines() == [
        "libtoy.so",
        "begin toy_scale(a toy,s by,r bias) waits: 10 fffffffffffffffe 3fe0000000000000",
        "end r: bff8000000000000",
        "gave -1.5",
        "begin toy_reset():",
        "reset",
        "end -: 0",
    ]


@pytest.mark.parametrize(("right", "wrong", "number"), [("=wait", "=nap", 4), ("=nccl", "=no", 1)])
def test_the_compiler_blames_the_tables_line(write, build_tree, tmp_path, right, wrong, number):
    path = write(TOY.replace(right, wrong))
    done = compile_with(path, build_tree, tmp_path, "-fsyntax-only", status=1)
    assert f"{path}:{number}:" in done.stderr
