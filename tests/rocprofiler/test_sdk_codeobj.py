"""rocprofiler::sdk::codeobj, on real code objects, against LLVM's own readers."""

import os
import random
import re
import struct
from functools import cache
from pathlib import Path
from urllib.parse import quote

import pytest

from harness import COMPILERS, PROGRAMS, missing, need, run

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
CHECKED = ["-O0", "-g0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
BASE, SIZE = 0x7F00_0000_0000, 0x10000


def need_comgr():
    if not any(Path("/usr/include").glob("amd_comgr*")):
        missing("comgr")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """Links a code object for gfx90a from sources in programs/codeobj."""

    @cache
    def make(sources="kernels", debug="-g", version=4):
        folder = tmp_path_factory.mktemp("codeobj")
        flags = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-cl-std=CL2.0"]
        flags += ["-cl-no-stdinc", "-O2", debug, f"-mcode-object-version={version}"]
        paths = [PROGRAMS / f"codeobj/{name}.cl" for name in sources.split()]
        run(need(COMPILERS["llvm"][".c"]), *flags, "-c", *paths, cwd=folder)
        run(need("ld.lld-15"), "-shared", *sorted(folder.glob("*.o")), "-o", folder / "gpu.co")
        return folder / "gpu.co"

    return make


@pytest.fixture(scope="module")
def ask(build):
    """Makes calls in one process, which must not leak. See programs/codeobj/decode.cpp."""
    need_comgr()
    flags = ["-std=c++17", *STRICT, *CHECKED, f"-I{build.rocm}/include", "-lamd_comgr", "-ldw"]
    program = build("codeobj/decode.cpp", *flags)

    def answers(*calls):
        script = "".join("\t".join(map(str, call)) + "\n" for call in calls)
        done = run(program, input=script, env={"ASAN_OPTIONS": "detect_leaks=1"})
        return done.stdout.split("\n")[:-1]

    return answers


def expect(ask, *steps):
    """Each step is a call and a pattern for its whole answer."""
    answers = ask(*(step[:-1] for step in steps))
    for step, answer in zip(steps, answers, strict=True):
        assert re.fullmatch(step[-1], answer), (step, answer)


def functions(path):
    """The address and size of each, by name."""
    rows = map(str.split, run(need("llvm-readelf-15"), "--dyn-syms", path).stdout.splitlines())
    return {row[7]: (int(row[1], 16), int(row[2])) for row in rows if row[3:4] == ["FUNC"]}


def instructions(path):
    """The text and bytes of each, by address."""
    listing = run(need("llvm-objdump-15"), "-d", "--mcpu=gfx90a", path).stdout
    rows = re.findall(r"^\t(.*?) *// (\w+):((?: [0-9A-F]{8})+)", listing, re.M)
    return {
        int(address, 16): (text, b"".join(bytes.fromhex(word)[::-1] for word in words.split()))
        for text, address, words in rows
    }


def patched(image, offset, layout, value):
    image = bytearray(image)
    struct.pack_into(layout, image, offset, value)
    return image


def test_segments_need_no_comgr(build):
    flags = ["-std=c++17", *STRICT, "-O0", "-g0", f"-I{build.rocm}/include"]
    assert run(build("codeobj/segments.cpp", *flags)).stdout == "done\n"


def test_the_disassembler_stands_alone_and_suits_clang(build):
    need_comgr()
    folder = build.rocm / "include/rocprofiler-sdk/cxx/codeobj"
    command = [need(COMPILERS["llvm"][".cpp"]), "-std=c++20", "-fsyntax-only", *STRICT]
    run(*command, "-xc++-header", folder / "disassembly.hpp", folder / "code_printing.hpp")


@pytest.mark.parametrize(("debug", "version"), [("-gdwarf-4", 4), ("-gdwarf-5", 5), ("-g0", 4)])
def test_instructions_and_lines_are_llvms(ask, compiled, debug, version):
    path = compiled("kernels other", debug, version)
    image, listed = path.read_bytes(), instructions(path)
    places = run(need("llvm-addr2line-15"), "-e", path, *map(hex, listed)).stdout.splitlines()
    _, *answers = ask(("add", path, 7, BASE, SIZE), *(("get", BASE + at) for at in listed))
    assert len(listed) > 50

    files, previous = set(), ""
    for (address, (text, code)), place, answer in zip(listed.items(), places, answers, strict=True):
        found, comment, *numbers = answer.split("\t")
        size, offset, *addresses = map(int, numbers)
        assert (found.rstrip(), image[offset : offset + size]) == (text, code)
        assert addresses == [address, BASE + address, 7]

        file, line = re.match(r"(.*):(\d+)", place).groups()
        if file == "??":
            assert comment == ""
        elif line == "0":
            assert comment == previous
        else:
            assert comment.endswith(f"{file}:{line}")
            files.add(Path(file).name)
        previous = comment
    assert files == (set() if debug == "-g0" else {"kernels.cl", "inlined.cl", "other.cl"})


def test_symbols(ask, compiled):
    path = compiled()
    image, listed, symbols = path.read_bytes(), instructions(path), functions(path)
    assert set(symbols) == {"total", "scale"}
    start = BASE + symbols["scale"][0]
    _, loaded, relative, *rest = ask(
        ("add", path, 1, BASE, SIZE),
        *[("symbols",), ("symbols", 1), ("symbols", 2)],
        *[("name", start), ("name", start + 4), ("name", 0)],
    )
    assert rest == ["", "scale", "", ""]
    for answer, base in ((loaded, BASE), (relative, 0)):
        rows = {name: list(map(int, row)) for name, *row in map(str.split, answer.split("\t")[:-1])}
        assert rows.keys() == symbols.keys()
        for name, (key, address, offset, size) in rows.items():
            assert (key - base, (address, size)) == (address, symbols[name])
            assert image[offset:].startswith(listed[address][1])


def test_uris(ask, compiled, tmp_path):
    image = compiled().read_bytes()
    size = len(image)
    inside, last = tmp_path / "a b#?&é%41", tmp_path / "100%.out"
    inside.write_bytes(bytes(4096) + image + bytes(9))
    last.write_bytes(bytes(8) + image)
    uris = [
        f"file://{compiled()}",
        f"file://{quote(str(inside))}#offset=4096&size={size}",
        f"FILE://{quote(str(inside))}?size={size:#x}&&other=x&offset=0x1000",
        f"file://{last}#offset=010",
        f"memory://@&size={size}",
    ]
    start = functions(compiled())["total"][0]
    steps = [("hold", uri, str(size)) for uri in uris[:-1]] + [("add_held", 9, 0, SIZE, "")]
    steps += [("add", uri, id_, id_ * SIZE, SIZE, "") for id_, uri in enumerate(uris, 1)]
    steps += [("hold", f"file://{last}#size=0", "0")]  # so the decoders must have made copies
    steps += [("get", id_, start, rf"s_.*kernels\.cl:.*\t{id_}") for id_ in (1, 2, 3, 4, 5, 9)]
    expect(ask, *steps)


def test_bad_uris(ask, compiled, tmp_path):
    good, size = f"file://{compiled()}", compiled().stat().st_size
    os.mkfifo(tmp_path / "pipe")
    malformed = {
        "": "names nothing",
        "file://#size=1": "names nothing",
        f"ftp://{compiled()}": "must begin with file://",
        f"{good}%00": "null character",
        f"{good}#offset": "offset is not",
        f"{good}#offset=-1": "offset is not",
        f"{good}#offset=0x": "offset is not",
        f"{good}#size=12kB": "size is not",
        f"{good}#size={2**64}": "size is not",
        "memory://@": "needs an offset and a size",
    }
    unreadable = {
        f"file://{tmp_path}/gone%": "gone%: No such file",
        f"file://{tmp_path}": "not a regular file",
        f"file://{tmp_path}/pipe": "not a regular file",
        f"{good}#offset={size + 1}": f"only {size} bytes",
        f"{good}#offset=1&size={size}": f"only {size} bytes",
        f"{good}#offset=2&size={2**64 - 1}": f"only {size} bytes",
        f"{good}#size=0": "gpu.co#size=0: .* empty",
        f"memory://@&size={2**62}": "only 0 of its bytes",  # nothing is held, so the address is 0
        f"memory://{os.getpid()}#offset=0x1000&size=8": "another process",
    }
    expect(
        ask,
        *(("add", uri, 1, 0, 1, f"invalid_argument: .*{why}.*") for uri, why in malformed.items()),
        *(("add", uri, 1, 0, 1, f"runtime_error: .*{why}.*") for uri, why in unreadable.items()),
        ("add_null_uri", "runtime_error: .*null"),
        ("add_null_bytes", "invalid_argument: .*null"),
        ("add", good, 1, 2**64 - 8, SIZE, "invalid_argument: .*past the last address"),
        ("symbols", ""),
    )


def test_cut_and_foreign_files(ask, compiled, tmp_path):
    image = compiled().read_bytes()
    cases = [(image[:size], "cut short") for size in (4, 63, 64, 600, 3000, len(image) - 1)]
    cases += [
        (b"text", "not an ELF file"),
        (b"__CLANG_OFFLOAD_BUNDLE__" + image, "clang-offload-bundler"),
        (Path(need("true")).read_bytes(), "not an AMD GPU"),
        (patched(image, 4, "B", 1), "not 64-bit"),
        (patched(image, 32, "Q", 2**64 - 8), "segment table does not fit"),
        (patched(image, 54, "H", 8), "wrong size"),
        (patched(image, 48, "B", 0xFE), "newer than comgr"),
    ]
    for index, (content, _) in enumerate(cases):
        (tmp_path / str(index)).write_bytes(content)
    adds = [("add", tmp_path / str(index), 1, BASE, SIZE) for index in range(len(cases))]
    start = BASE + functions(compiled())["total"][0]
    before, _, *errors, name, after = ask(
        ("files",), ("add", compiled(), 1, BASE, SIZE), *adds, ("name", start), ("files",)
    )
    assert (name, after) == ("total", before)
    for add, (_, why), error in zip(adds, cases, errors, strict=True):
        assert error.startswith(f"runtime_error: {add[1]}: ")
        assert why in error


def test_damage_outside_the_code_gives_an_error_or_the_same_code(ask, compiled, tmp_path):
    image, listed = compiled().read_bytes(), instructions(compiled())
    start = min(listed)
    text, code = listed[start]
    first = image.index(b"".join(code for _, code in listed.values()))
    spots = [*range(0x240, first), *range(first + len(code), len(image))]  # past the segment table
    chance, calls = random.Random(1), []
    for index in range(1, 150):
        damaged = bytearray(image)
        for at in chance.sample(spots, 12):
            damaged[at] = chance.randrange(256)
        (tmp_path / str(index)).write_bytes(damaged)
        calls += [("add", tmp_path / str(index), index, 0, SIZE), ("get", index, start)]
    answers = ask(*calls)
    outcomes = {
        (added.partition(":")[0], found.partition("\t")[0])
        for added, found in zip(answers[::2], answers[1::2], strict=True)
    }
    assert outcomes == {("", text), ("runtime_error", "")}


def test_addresses_without_instructions(ask, compiled, tmp_path):
    image, listed = compiled().read_bytes(), instructions(compiled())
    start = min(listed)
    sections = run(need("llvm-readelf-15"), "-S", compiled()).stdout
    zeroed = int(re.search(r"\.bss +NOBITS +(\w+)", sections)[1], 16)
    wide = next(code for _, code in listed.values() if len(code) == 8)
    (tmp_path / "tail").write_bytes(image + b"\xff" * 8 + wide[:4])
    expect(
        ask,
        ("add", compiled(), 1, BASE, SIZE, ""),
        ("get", BASE - 1, f"out_of_range: no code object is loaded at {BASE - 1:#x}"),
        ("get", BASE + SIZE, "out_of_range: .*"),
        ("get", 0, start, "out_of_range: .*"),
        ("get", 0, BASE + start, r"s_.*\t1"),
        ("get", BASE + start - 4, ""),
        ("get", BASE + zeroed, ""),
        ("get", 1, 2**64 - 1, ""),
        ("get", 2, start, ""),
        ("hold", tmp_path / "tail", r"\d+"),
        ("read_held", len(image), "runtime_error: no valid instruction.*"),
        ("read_held", len(image) + 8, "runtime_error: no valid instruction.*"),
        ("read_held", len(image) + 12, "out_of_range: .*past the code object"),
    )


def test_unloading_and_overlapping(ask, compiled):
    kernels, other = compiled(), compiled("other")
    total, lone = functions(kernels)["total"][0], functions(other)["other"][0]
    nothing = "out_of_range: .*"
    expect(
        ask,
        ("add", kernels, 1, BASE, SIZE, ""),
        ("add", kernels, 2, BASE + SIZE, SIZE, ""),
        ("remove", 1, BASE + SIZE, "0"),
        ("remove", 3, BASE, "0"),
        ("get", BASE + total, r".*\t1"),
        ("get", BASE + SIZE + total, r".*\t2"),
        # Over both, which stay known by id.
        ("add", other, 3, BASE + SIZE - 8, SIZE, ""),
        ("get", BASE + total, nothing),
        ("get", 1, total, r".*kernels\.cl.*\t1"),
        ("symbols", r"other [\d ]+\t"),
        ("remove", 2, BASE + SIZE, "1"),
        ("get", BASE + SIZE - 8 + lone, r".*other\.cl.*\t3"),
        # The same id elsewhere.
        ("add", other, 3, 0, SIZE, ""),
        ("get", BASE + SIZE - 8 + lone, nothing),
        ("name", lone, "other"),
        ("remove", 3, "1"),
        ("remove", 3, "0"),
        ("get", lone, nothing),
        ("name", lone, ""),
        ("get", 3, lone, ""),
    )


@pytest.mark.parametrize("with_comgr", [True, False])
def test_the_package_finds_comgr_and_does_without(build, tmp_path, with_comgr):
    need_comgr()
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.21)
        project(tool C)
        find_package(rocprofiler-sdk REQUIRED)
        file(GENERATE OUTPUT found CONTENT "$<TARGET_EXISTS:amd_comgr>
          $<TARGET_PROPERTY:rocprofiler-sdk::rocprofiler-sdk,INTERFACE_INCLUDE_DIRECTORIES>")
    """)
    options = [f"-DCMAKE_PREFIX_PATH={build.rocm}"]
    options += [f"-DCMAKE_DISABLE_FIND_PACKAGE_amd_comgr={not with_comgr}"]
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", *options)
    found, folders = (tmp_path / "build/found").read_text().split(maxsplit=1)
    first, *rest = dict.fromkeys(folders.split(";"))
    assert (found, first) == (str(int(with_comgr)), f"{build.rocm}/include")
    assert rest == ["/usr/include"] * with_comgr
