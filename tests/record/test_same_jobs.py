"""A job is the same recorded as it is untraced, however it is launched, and all its ranks are in
the trace."""

import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from harness import run, without_lack_of_stacks
from mpi import MPICH, MPICH_5, OPEN_MPI, OPEN_MPI_5, each_of, each_release
from nodes import Cluster

PRELOAD = "libresolv.so.2"  # job/settings.c looks for it


class Way(NamedTuple):
    """Of giving settings to ranks. In the launcher's environment, SHAPE is always `round`."""

    options: str
    printed: str  # by each rank
    printed_elsewhere: str | None = None  # by those on other nodes, if that differs
    env: tuple = ()
    files: tuple = ()


LIST = "COLOUR=red;SHAPE"
ALL = "red round preloaded"
OPEN_MPI_WAYS = {
    "x": Way(f"-x COLOUR=red -x SHAPE -x LD_PRELOAD={PRELOAD}", ALL),
    "list": Way(f"--mca mca_base_env_list '{LIST}'", "red round"),
    "list in the environment": Way(
        "", ALL, env=(f"OMPI_MCA_mca_base_env_list={LIST};LD_PRELOAD={PRELOAD}",)
    ),
    "list in a file": Way(
        "", "red round", files=((".openmpi/mca-params.conf", f"mca_base_env_list = {LIST}\n"),)
    ),
    "tune": Way("--tune tuned", "red round", files=(("tuned", "-x COLOUR=red\n-x SHAPE\n"),)),
    "launcher's preload": Way("", "round preloaded", "", env=(f"LD_PRELOAD={PRELOAD}",)),
}
MPICH_WAYS = {
    "genv": Way(f"-genv COLOUR red -genv LD_PRELOAD {PRELOAD}", ALL),
    "genvnone": Way(f"-genvnone -env COLOUR red -env LD_PRELOAD {PRELOAD}", ALL, "red preloaded"),
    "genvlist": Way("-genvlist SHAPE", "round"),
    "launcher's preload": Way("", "round preloaded", env=(f"LD_PRELOAD={PRELOAD}",)),
}
each_way = pytest.mark.parametrize(
    ("mpi", "way"),
    [
        pytest.param(mpi, way, id=f"{mpi.name}, {name}")
        for mpi in (OPEN_MPI, OPEN_MPI_5, MPICH, MPICH_5)
        for name, way in (OPEN_MPI_WAYS if mpi.is_open_mpi else MPICH_WAYS).items()
    ],
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), [0, 0]) as nodes:
        yield nodes


def on_first_node(cluster):
    return [*cluster.on(0), "env", f"--chdir={Path.cwd()}"]


def command_for(furrow, mpi, launch, way):
    for name, text in way.files:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    # These keep MPICH off other networks, whichever variables its launcher is told to pass on.
    settings = dict(word.split("=", 1) for word in launch if str(word).startswith("UCX_"))
    kept = [word for pair in settings.items() for word in ("-genv", *pair)]
    *launcher, flag, ranks = launch
    program = mpi.compile(furrow.build, "job/settings.c")
    words = [*launcher, *kept, *shlex.split(way.options), flag, ranks, program, "COLOUR", "SHAPE"]
    return ["env", f"HOME={Path.cwd()}", "SHAPE=round", *words]


def complaints(done):
    """Without that of a race between Open MPI and its ssh."""
    return [
        line for line in without_lack_of_stacks(done.stderr).splitlines() if "setpgid" not in line
    ]


def check_same(furrow, command, ranks, way, before=(), status=0):
    """The user's environment is given to `record`, as it is to the untraced command."""
    untraced = run(*before, "env", *way.env, *command, status=status)
    record = [furrow.command, "record", "--quiet", "-o", "trace", "--"]
    traced = run(*before, "env", *way.env, *record, *command, status=status)
    lines = sorted(traced.stdout.splitlines())
    assert lines == sorted(untraced.stdout.splitlines())
    elsewhere = way.printed if way.printed_elsewhere is None else way.printed_elsewhere
    assert lines == [f"{at} {elsewhere if at else way.printed}".strip() for at in range(ranks)]
    if status == 0:
        assert complaints(traced) == complaints(untraced)

    trace = furrow.open()
    calls = sorted((line["rank"], line["name"]) for line in trace.select(domain="mpi"))
    assert calls == [(rank, name) for rank in range(ranks) for name in ("MPI_Finalize", "MPI_Init")]
    assert trace.summary["complete"]


@each_way
def test_settings_reach_the_ranks_of_two_nodes(furrow, cluster, mpi, way):
    command = command_for(furrow, mpi, cluster.launch(mpi, 1), way)
    check_same(furrow, command, 2, way, on_first_node(cluster))


def with_own_preload(mpi):
    return OPEN_MPI_WAYS["x"] if mpi.is_open_mpi else MPICH_WAYS["genv"]


@each_release
def test_a_script_launches_one_rank_here_and_it_fails(furrow, mpi):
    """A job of one has no recorder of its own."""
    way = with_own_preload(mpi)
    script = shlex.join(map(str, command_for(furrow, mpi, mpi.launch(1), way)))
    check_same(furrow, ["sh", "-c", f"STATUS=3 {script}; exit $?"], 1, way, status=3)


def test_open_mpis_list_gives_one_rank_its_variable(furrow):
    way = Way("--mca mca_base_env_list COLOUR=red", "red round")
    check_same(furrow, command_for(furrow, OPEN_MPI, OPEN_MPI.launch(1), way), 1, way)


@each_of(OPEN_MPI, OPEN_MPI_5)
def test_daemons_that_start_daemons_pass_furrow_on(furrow, tmp_path, mpi):
    way = Way("-x SHAPE", "round", env=("OMPI_MCA_routed_radix=1", "PRTE_MCA_rml_base_radix=1"))
    with Cluster(tmp_path, [0, 0, 0]) as nodes:
        agent = nodes.agent.read_text().replace("\n", f"\nhostname >>{tmp_path}/callers\n", 1)
        nodes.agent.write_text(agent)
        check_same(furrow, command_for(furrow, mpi, nodes.launch(mpi, 1), way), 3, way, nodes.on(0))
    assert Path("callers").read_text().split() == ["node0", "node1"] * 2


def test_a_nodes_own_preload_stays(furrow, tmp_path):
    way = Way("-x SHAPE", "round", "round preloaded")
    with Cluster(tmp_path, [0, 0]) as nodes:
        agent = nodes.agent.read_text().replace("HOME=/", f"HOME=/ LD_PRELOAD={PRELOAD}")
        nodes.agent.write_text(agent)
        command = command_for(furrow, OPEN_MPI, nodes.launch(OPEN_MPI, 1), way)
        check_same(furrow, command, 2, way, nodes.on(0))


@each_of(OPEN_MPI, MPICH)
def test_furrow_may_be_at_a_path_that_needs_quoting(furrow, build_tree, cluster, mpi):
    prefix = Path("it's $here").absolute()
    shutil.copytree(build_tree / "lib/furrow", prefix / "lib/furrow", symlinks=True)
    (prefix / "bin").mkdir()
    furrow.command = shutil.copy(furrow.command, prefix / "bin")
    way = with_own_preload(mpi)
    command = command_for(furrow, mpi, cluster.launch(mpi, 1), way)
    check_same(furrow, command, 2, way, on_first_node(cluster))
