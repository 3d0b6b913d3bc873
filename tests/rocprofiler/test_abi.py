"""Holds the headers and the libraries to tests/abi, which describes its own format."""

import re
import shutil
from collections import defaultdict

import pytest

from harness import COMPILERS, TESTS, need, run

ABI = TESTS / "abi/rocprofiler-sdk-0.6.0.txt"
STANDARDS = {".c": "-std=c11", ".cpp": "-std=c++17"}

PRELUDE = """
#define MEMBER(type, member) (((type*)0)->member)
#ifdef __cplusplus
#define HOLDS(...) static_assert(__VA_ARGS__, #__VA_ARGS__);
#define SAME(one, other) __is_same(__typeof__(one), __typeof__(other))
#define IN_CXX(...) __VA_ARGS__
#else
#define HOLDS(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__);
#define SAME(one, other) __builtin_types_compatible_p(__typeof__(one)*, __typeof__(other)*)
#define IN_CXX(...)
#endif
"""

# No constant expression gives the place of a bit-field.
PRINT_BITS = """
#include <stdio.h>
#include <string.h>
#define PRINT_BITS(type, member) {                                      \\
    type value;                                                         \\
    memset(&value, 0, sizeof value);                                    \\
    --value.member;                                                     \\
    size_t first = 0, count = 0;                                        \\
    for (size_t bit = 8 * sizeof value; bit-- > 0;) {                   \\
      if (((unsigned char*)&value)[bit / 8] >> bit % 8 & 1) first = bit, ++count; \\
    }                                                                   \\
    printf("%s %s %zub %zub\\n", #type, #member, first, count);         \\
  }
"""


class Abi:
    def __init__(self, text):
        self.assertions = defaultdict(list)  # by header
        self.exports = defaultdict(set)  # by library
        self.bit_fields = []
        for entry in re.findall(r"^\w.*(?:\n .*)*", text, re.M):
            (kind, *words), *lines = [line.split(maxsplit=3) for line in entry.split("\n")]
            if kind == "header":
                header = words[0]
                continue
            if kind == "macros":
                found = self.macros(entry.split()[1:])
            elif kind == "enum":
                found = self.enumerators(*words, entry.split()[3:])
            elif kind in ("struct", "union"):
                found = self.layout(kind, *words, lines)
            elif kind == "calls":
                found = self.calls(*words, entry.split("\n")[1:])
            else:
                found = [f"HOLDS(SAME({words[0]}, {' '.join(words[1:])}))"]
            if kind == "function":
                self.exports[header.partition("/")[0]].add(words[0])
            self.assertions[header] += found

    def macros(self, names):
        return [f"#ifndef {name}\n#error {name}\n#endif" for name in names]

    def enumerators(self, enum, prefix, words):
        value = -1
        for word in words:
            name, _, given = word.partition("=")
            value = int(given) if given else value + 1
            yield f"HOLDS({prefix}{name} == {value}) IN_CXX(HOLDS(SAME({prefix}{name}, {enum})))"
        yield f"HOLDS(sizeof({enum}) == 4)"

    def layout(self, kind, name, size, members):
        yield f"HOLDS(sizeof({name}) == {size})"
        yield f"IN_CXX(HOLDS(__is_union({name}) == {int(kind == 'union')}))"
        for offset, size, member, type_ in members:
            value = f"MEMBER({name}, {member})"
            if offset.endswith("b"):
                self.bit_fields.append((name, member, offset, size))
                yield f"IN_CXX(HOLDS(__is_same(decltype({value} = 0), {type_}&)))"
            else:
                yield f"HOLDS(__builtin_offsetof({name}, {member}) == {offset})"
                yield f"HOLDS(sizeof {value} == {size})"
                if type_ != "struct":  # one with no name
                    yield f"HOLDS(SAME({value}, {type_}))"

    def calls(self, union, size, lines):
        yield f"HOLDS(sizeof({union}) == {size})"
        for operation, *members in map(str.split, lines):
            for member, offset, size in (re.split("[@+]", each) for each in members):
                yield f"HOLDS(__builtin_offsetof({union}, {operation}.{member}) == {offset})"
                yield f"HOLDS(sizeof MEMBER({union}, {operation}.{member}) == {size})"

    def compile_each_header(self, folder, suffix, *flags, family="gcc", status=0):
        sources = []
        for header, assertions in self.assertions.items():
            sources.append(folder / (header.replace("/", ".") + suffix))
            sources[-1].write_text(f"#include <{header}>\n{PRELUDE}" + "\n".join(assertions) + "\n")
        flags = [STANDARDS[suffix], "-fsyntax-only", "-Wall", "-Wextra", "-Werror", *flags]
        return run(need(COMPILERS[family][suffix]), *flags, *sources, status=status)


@pytest.fixture(scope="module")
def abi():
    return Abi(ABI.read_text())


@pytest.mark.parametrize("suffix", STANDARDS)
def test_each_header_alone_gives_its_names_values_and_layouts(abi, build, tmp_path, suffix):
    abi.compile_each_header(tmp_path, suffix, f"-I{build.rocm}/include")


@pytest.mark.parametrize("suffix", STANDARDS)
@pytest.mark.parametrize(
    ("choice", "sign"),
    [
        ("-DFURROW_SDK_STAND_INS_ONLY", "FURROW_HSA_VERSION == 0 && FURROW_HIP_VERSION == 0"),
        ("-D__HIP_PLATFORM_AMD__", "HSA_STATUS_ERROR == 0x1000 && hipErrorOutOfMemory == 2"),
    ],
    ids=["stand-ins", "ROCm"],
)
def test_layouts_are_the_same_with_rocms_headers_and_without(
    abi, build, tmp_path, suffix, choice, sign
):
    if "PLATFORM" in choice:
        need("hipcc")
    headers = [each for each in abi.assertions if re.search("api_args|callback_tracing", each)]
    source = tmp_path / f"all{suffix}"
    lines = [f"#include <{header}>" for header in headers] + [PRELUDE, f"HOLDS({sign})"]
    source.write_text(
        "\n".join(lines + [line for each in headers for line in abi.assertions[each]])
    )
    flags = [STANDARDS[suffix], "-fsyntax-only", "-Wall", "-Wextra", "-Werror", choice]
    run(need(COMPILERS["gcc"][suffix]), *flags, f"-I{build.rocm}/include", source)


def test_bit_fields_are_in_place_and_functions_link_from_cxx(abi, build, tmp_path):
    functions = sorted(set().union(*abi.exports.values()))
    lines = [
        *(f"#include <{header}>" for header in abi.assertions),
        PRINT_BITS,
        *(f"auto* address_of_{name} = &{name};" for name in functions),
        "int main() {",
        *(f"PRINT_BITS({name}, {member})" for name, member, *_ in abi.bit_fields),
        "}",
    ]
    (tmp_path / "all.cpp").write_text("\n".join(lines))
    flags = [flag for library in abi.exports for flag in build.linking(library)]
    run(need("g++"), "all.cpp", "-o", "all", *flags, cwd=tmp_path)
    printed = run(tmp_path / "all").stdout.splitlines()
    assert [tuple(line.split()) for line in printed] == abi.bit_fields


def test_the_sdk_exports_its_functions_and_no_others(abi, build):
    symbols = run(need("nm"), "-Dj", "--defined-only", build.rocm / "lib/librocprofiler-sdk.so")
    in_no_header = {
        "rocprofiler_set_api_table",
        "rocprofiler_furrow_hsa_load",
        "rocprofiler_furrow_hsa_unload",
        "rocprofiler_furrow_redirect_runtimes",
        "rocprofiler_furrow_start_tools",
        "ompt_start_tool",
        "rocprofiler_furrow_tool_for_libgomp",
    }
    assert set(symbols.stdout.split()) == abi.exports["rocprofiler-sdk"] | in_no_header


def test_a_changed_header_is_noticed(abi, build, tmp_path):
    changes = {
        "ROCPROFILER_AGENT_INFO_VERSION_NONE,": "ROCPROFILER_AGENT_INFO_VERSION_NONE = 1,",
        "uint16_t vendor_id;": "int16_t vendor_id;",
        "uint32_t level;": "uint32_t extra, level;",
        "size_t agent_size,": "int agent_size,",
    }
    header = "rocprofiler-sdk/agent.h"
    changed = shutil.copytree(build.rocm / "include", tmp_path / "include") / header
    text = changed.read_text()
    for old, new in changes.items():
        text = text.replace(old, new)
    changed.write_text(text)
    errors = abi.compile_each_header(tmp_path, ".c", f"-I{tmp_path}/include", status=1).stderr
    for name in ("INFO_VERSION_0", "vendor_id", "level", "rocprofiler_query_available_agents"):
        assert re.search(f"static assertion failed.*{name}", errors)
