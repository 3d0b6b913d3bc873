"""The operations of api/, and the programs of tests/programs/calls that call all of them."""

import hashlib
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from api.generator import notation
from harness import TESTS

HSA_TABLES = ["hsa_core", "hsa_amd_ext", "hsa_finalize_ext", "hsa_image_ext"]
RUNTIMES = {"hip_runtime": "hip", "hip_compiler": "hip_compiler", "rccl": "rccl"}
RUNTIMES["rocdecode"] = "rocdecode"
HIP, RCCL = "libamdhip64.so.5", "librccl.so.1"


class Operation(NamedTuple):
    table: str
    result: str
    name: str
    parameters: list[str]
    names: list[str]

    @property
    def symbol(self):
        return {"hipChooseDevice": "hipChooseDeviceR0600"}.get(self.name, self.name)

    def as_macro(self):
        """A call of OPERATION, with a macro that applies another to each parameter's name."""
        retval = {"const char*": "const_charp", "void**": "voidpp"}.get(self.result, self.result)
        fields = [
            self.table.upper(),
            self.name,
            self.symbol,
            "NO_RESULT" if self.result == "void" else "WITH_RESULT",
            self.result,
            f"{retval}_retval",
            f"({', '.join(self.parameters) or 'void'})",
            "".join(f"{each};" for each in self.parameters),
            f"({', '.join(self.names)})",
            f"EACH_{self.name}",
        ]
        each = " ".join(f"X({name})" for name in self.names)
        return f"#define EACH_{self.name}(X) {each}\nOPERATION({', '.join(fields)})\n"


def read_table(table):
    return [
        Operation(
            table,
            function.result,
            function.name,
            [each.declaration for each in function.parameters],
            [each.name for each in function.parameters],
        )
        for function in notation.read_table(TESTS.parent / f"api/{table}.api").functions
    ]


TABLES = {table: read_table(table) for table in [*HSA_TABLES, *RUNTIMES]}


def symbols(table):
    return [operation.symbol for operation in TABLES[table]]


def lay_out(table, entries=None, version=2):
    entries = symbols(table) if entries is None else entries
    return f"table {table} {version} {len(entries)} {' '.join(entries)}\n"


def root_of(*tables, version=3):
    return f"root {version} {len(tables)} {' '.join(tables)}\n"


class Lines:
    """What the programs printed: by its first word, each line's operation and the rest."""

    def __init__(self, done):
        self.lines = defaultdict(list)
        for line in done.stdout.splitlines():
            word, name, rest = [*line.split(" ", 2), "", ""][:3]
            self.lines[word].append((name, rest))

    def __getitem__(self, word):
        return self.lines[word]

    def names(self, word):
        return [name for name, _ in self[word]]

    def arguments(self, operation):
        """Of its first call: each name's offset, stars, type, steps and text."""
        told = next(rest for name, rest in self["words"] if name == operation).split("\t")[1:]
        return {name: rest for name, *rest in (each.split("|") for each in told)}


class Programs:
    def __init__(self, build):
        self.build = build
        text = "".join(
            f"#define PAYLOAD_{table.upper()} "
            f"rocprofiler_callback_tracing_{table.partition('_')[0]}_api_data_t\n"
            + "".join(operation.as_macro() for operation in operations)
            for table, operations in TABLES.items()
        )
        folder = build.cache / hashlib.sha1(text.encode()).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "operations.h").exists():
            (folder / "operations.h").write_text(text)
        self.flags = ["-O0", "-g0", "-D_GNU_SOURCE", "-DFURROW_SDK_STAND_INS_ONLY", f"-I{folder}"]
        self.flags += [f"-I{build.rocm}/include", *build.sanitizing]
        self.sdk = str(build.rocm / "lib/librocprofiler-sdk.so.0")

    @cached_property
    def caller(self):
        """It plays rocprofiler-register too, which Furrow knows by this name."""
        name = "rocprofiler_register_library_api_table"
        export = f"-Wl,--defsym,{name}=main,--export-dynamic-symbol,{name}"
        return self.build("calls/caller.c", *self.flags, export)

    @cached_property
    def tool(self):
        sdk = self.build.linking("rocprofiler-sdk")
        return str(self.build.library("calls/tool.c", *self.flags, *sdk))

    def runtime(self, name="libruntime.so", *flags):
        """Furrow goes by the name. Each copy has its own functions."""
        code = self.build("calls/runtime.c", *self.flags, "-c", "-fPIC", output="runtime.o")
        flags = [code, f"-Wl,-soname,{name}", *flags, *self.build.sanitizing]
        return self.build.library("calls/empty.c", *flags, output=name)
