"""The names of addresses, against what binutils and llvm-symbolizer say of the same files."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from harness import each_compiler, need, run

SHAPES = "symbols/shapes.cpp"
FLAGS = ("-O2", "-fopenmp")


class Frame(NamedTuple):
    function: str
    file: str
    line: int
    offset: int
    layer: str


def frames_in(line):
    fields = (frame.split("\x1f") for frame in line.rstrip("\n").split("\t"))
    return [Frame(name, file, int(n), int(at), layer) for name, file, n, at, layer in fields]


def instructions(module, *options):
    """Each instruction's address, with the symbol that objdump puts it under and that one's."""
    found = {}
    for line in run("objdump", "-d", "--no-show-raw-insn", *options, module).stdout.splitlines():
        if head := re.match(r"([0-9a-f]+) <(.*)>:$", line):
            function = head[2], int(head[1], 16)
        elif (instruction := re.match(r" +([0-9a-f]+):\t(.*)", line)) and not re.search(
            r"nop|xchg +%ax,%ax|int3|udf", instruction[2]
        ):
            found[int(instruction[1], 16)] = function
    return found


@pytest.fixture
def name(build_tree, tmp_path, monkeypatch):
    """The frames at those instructions of a module, or at all."""
    monkeypatch.chdir(tmp_path)

    def frames(module, code=None):
        code = code or instructions(module)
        asked = "".join(f"{address:x} {start:x}\n" for address, (_, start) in code.items())
        lines = run(build_tree / "tests/name_addresses", module, input=asked).stdout.split("\n")
        return dict(zip(code, map(frames_in, lines[:-1]), strict=True))

    return frames


def functions(frames, layer="program"):
    return {each.function for stack in frames.values() for each in stack if each.layer == layer}


def shapes(build, *flags, family="gcc"):
    """A copy, which the test may change."""
    return Path(shutil.copy(build(SHAPES, *FLAGS, *flags, family=family), "shapes")).absolute()


@each_compiler
@pytest.mark.parametrize("form", ["-gdwarf-4", "-gdwarf-5", "-gsplit-dwarf"])
def test_lines_and_inlined_calls_are_llvm_symbolizers(name, build, family, form):
    program = build(SHAPES, *FLAGS, form, family=family)
    code = {at: under for at, under in instructions(program).items() if "outlined" not in under[0]}
    asked = "".join(f"{address:#x}\n" for address in code)
    whole = build(SHAPES, *FLAGS, family=family)  # the same code, in a form that it can read
    told = run(need("llvm-symbolizer-15"), "--output-style=JSON", "-e", whole, input=asked)
    ours = name(program, code)
    assert max(map(len, ours.values())) > 3
    for address, line in zip(code, told.stdout.splitlines(), strict=True):
        theirs = [(Path(f["FileName"]).name, f["Line"]) for f in json.loads(line)["Symbol"][::-1]]
        expected = [(file if number else "", number) for file, number in theirs]
        assert [(frame.file, frame.line) for frame in ours[address]] == expected, hex(address)


@each_compiler
def test_cxx_functions_have_whole_names_and_the_standard_librarys_are_not_the_programs(
    name, build, family
):
    code = instructions(program := build(SHAPES, *FLAGS, family=family), "-j.text")
    frames = name(program, code)
    own = {"main", "core::order", "core::spread", "core::Grid::relax", "core::Grid::at"}
    assert own | {"core::(anonymous namespace)::damp"} <= functions(frames)
    assert any(re.match(r"core::order.*::operator\(\)$", each) for each in functions(frames))
    assert not any(each.startswith(("std::", "__gnu_cxx")) for each in functions(frames))
    assert any(each.startswith("std::sort<") for each in functions(frames, "system"))
    for address, (symbol, start) in code.items():
        assert frames[address][0].offset == start
        if "spread" in symbol or "relax" in symbol:  # with their outlined and cold parts
            stack = [frame.function for frame in frames[address]]
            assert stack[0] in ("core::spread", "core::Grid::relax") and stack.count(stack[0]) == 1


@each_compiler
def test_fortran_procedures_share_a_name_with_their_parallel_loops(name, build, family):
    program = build("symbols/shapes.f90", "-O0", "-fopenmp", "-shared", "-fPIC", family=family)
    code = {}
    for address, under in instructions(program, "-j.text").items():
        if re.search(r"relax|solve|MAIN_|_QQmain", under[0]):
            code[address] = under
    main = {"gcc": "shapes", "llvm": "MAIN"}[family]
    assert sum("omp" in symbol for symbol, _ in set(code.values())) == 3
    assert functions(name(program, code)) == {"fields::relax", "solve", main}


def split_off(program, debug_file):
    Path(debug_file).parent.mkdir(exist_ok=True)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug_file)
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug_file}", program)


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("folder", [".", ".debug"])
def test_a_debug_file_gives_the_same_names_unless_it_is_another_builds(
    name, build, build_id, folder
):
    program = shapes(build, f"-Wl,--build-id={build_id}")
    code = instructions(program, "-j.text")
    whole = name(program, code)
    split_off(program, f"{folder}/shapes.debug")
    assert name(program, code) == whole

    other = build(SHAPES, *FLAGS, f"-Wl,--build-id={build_id}", family="llvm")
    run("objcopy", "--only-keep-debug", other, f"{folder}/shapes.debug")
    assert functions(name(program, code)) == {""}


def test_what_dwz_has_moved_is_found(name, build):
    program = shapes(build)
    code = instructions(program, "-j.text")
    whole = name(program, code)
    run(need("dwz"), "-m", "shared.debug", program, shutil.copy(program, "twin"))
    assert name(program, code) == whole
    Path("shared.debug").unlink()
    assert "core::Grid::relax" in functions(name(program, code))


def test_symbols_that_are_kept_compressed_in_a_stripped_file(name, build):
    program = shapes(build)
    code = instructions(program, "-j.text")
    run("objcopy", "--only-keep-debug", program, "mini")
    run("objcopy", "--strip-debug", "mini")
    run(need("xz"), "mini")
    run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", program)
    assert {"main", "core::spread", "core::Grid::relax"} <= functions(name(program, code))


def test_a_stripped_function_never_has_a_neighbours_name(name, build):
    library = shapes(build, "-shared", "-fPIC")
    code = instructions(library, "-j.text")
    run("strip", library)
    exported = run("nm", "-D", library).stdout.split()
    frames = name(library, code)
    assert {"", "core::Grid::relax"} <= functions(frames)
    for address, (symbol, start) in code.items():
        (frame,) = frames[address]
        assert (bool(frame.function), frame.offset) == (symbol in exported, start), symbol


@pytest.mark.parametrize("flags", [(), ("-Wl,-z,now",), ("-Wl,-z,ibtplt",), ("-fuse-ld=gold",)])
def test_stubs_are_objdumps(name, build, flags):
    program = build(SHAPES, *FLAGS, *flags)
    code = instructions(program, "--demangle")
    stubs = {at: under for at, under in code.items() if under[0].endswith("@plt")}
    assert "memcpy@plt" in functions(frames := name(program, stubs), "system")
    for address, (symbol, start) in stubs.items():
        assert frames[address] == [Frame(re.sub(r"\(.*\)", "", symbol), "", 0, start, "system")]


def test_libc_has_the_names_that_programs_call(name):
    libc = run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    wanted = {"read", "malloc", "free", "open", "printf", "pthread_mutex_lock", "clock_nanosleep"}
    symbols = re.findall(r"^(\w+) [TW] (\w+)@@", run("nm", "-D", libc).stdout, re.M)
    code = {int(at, 16) + 4: (symbol, 0) for at, symbol in symbols if symbol in wanted}
    assert functions(name(libc, code), "system") == wanted


def test_libc_in_a_static_program_is_not_the_programs(name, build):
    program = build("nothing.c", "-static")
    symbols = re.findall(r"^(\w+) [tTW] (\w+)$", run("nm", program).stdout, re.M)
    wanted = {"main", "_int_malloc", "sysmalloc", "read", "exit"}
    frames = name(program, {int(at, 16): (each, 0) for at, each in symbols if each in wanted})
    assert (functions(frames), functions(frames, "system")) == ({"main"}, wanted - {"main"})


@pytest.mark.parametrize("is_emptied", [False, True])
def test_a_file_that_is_written_over_gives_no_more_names(name, build, build_tree, is_emptied):
    program = shapes(build)
    main = [at for at, (symbol, _) in instructions(program).items() if symbol == "main"]
    command = [build_tree / "tests/name_addresses", program]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as tool:

        def ask(address):
            print(f"{address:x} 0", file=tool.stdin, flush=True)
            return frames_in(tool.stdout.readline())[0].function

        assert ask(main[0]) == "main"
        program.write_bytes(
            b"" if is_emptied else build(SHAPES, *FLAGS, family="llvm").read_bytes()
        )
        assert (ask(main[0]), ask(main[1])) == ("main", "")
