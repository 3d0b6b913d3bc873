import shutil

import pytest

from harness import TESTS, compile_schema, run


@pytest.fixture(scope="session")
def schema(tmp_path_factory):
    return compile_schema(
        TESTS / "support/perfetto_subset.proto", tmp_path_factory.mktemp("schema")
    )


@pytest.fixture
def made_up(furrow, build_tree):
    """Writes the trace. See programs/made_up_stacks.cpp."""

    def write(what):
        shutil.rmtree("trace", ignore_errors=True)
        run(build_tree / "tests/made_up_stacks", "trace", what)
        return furrow.open()

    return write
