import pytest

from harness import TESTS, compile_schema


@pytest.fixture(scope="session")
def schema(tmp_path_factory):
    return compile_schema(
        TESTS / "support/perfetto_subset.proto", tmp_path_factory.mktemp("schema")
    )
