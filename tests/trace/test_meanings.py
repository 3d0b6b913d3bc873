"""Old traces get the roles and places from their names that a new recording stores."""

import pytest

from harness import TESTS, run
from mpi import each_mpi


@pytest.fixture
def meanings(build_tree):
    """Role, detail, title, function and source, by domain, op, kind and name."""

    def read(trace, *flags):
        lines = run(build_tree / "tests/meanings", trace, *flags).stdout.splitlines()
        return {tuple(row[:4]): row[4:] for row in (line.split("\t") for line in lines)}

    return read


def check(meanings, trace, stored):
    new, old = meanings(trace.path), meanings(TESTS / "traces" / stored)
    assert new == meanings(trace.path, "--by-name")
    shared = new.keys() & old.keys()
    assert len(shared) > 1
    assert {key: old[key] for key in shared} == {key: new[key] for key in shared}
    return new


@pytest.mark.parametrize("part", ["worksharing", "barriers", "tasks", "locks"])
def test_openmp(furrow, build, meanings, part):
    trace = furrow.record(build("constructs.c", "-fopenmp"), part)
    places = {(row[3], row[4].split(":")[0]) for row in check(meanings, trace, "v1").values()}
    assert (part, "constructs.c") in places


def test_devices(furrow, build, meanings):
    check(meanings, furrow.record(build.made_up_device, status=-9), "v3")


@each_mpi
@pytest.mark.parametrize(("name", "ranks"), [("messages", 2), ("groups", 3)])
def test_mpi(furrow, build, meanings, mpi, name, ranks):
    program = mpi.compile(build, f"mpi/{name}.c", *build.roctx)
    trace = furrow.record(*mpi.launch(ranks), program, env={"OMPI_MCA_io": "^ompio"})
    check(meanings, trace, "v4")
