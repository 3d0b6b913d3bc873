"""On a cut or changed trace, a command gives the sound answer or a warning, and never crashes."""

import random
import re
import shutil
from pathlib import Path

import pytest

from faults import rounds
from harness import TESTS, Furrow, run

CHANGES_IN_A_ROUND = 50
STREAMED = ["jsonl", "csv", "json", "perfetto", "folded", "folded-off-cpu", "pprof"]
COMMANDS = [
    ["summary", "trace"],
    ["summary", "trace", "--tree", "--by=thread", "--format=json"],
    ["summary", "trace", "--from=10us", "--format=csv"],
    ["diagnose", "trace"],
    ["diff", "trace", "sound"],
    ["status", "trace"],
    ["query", "trace", "SELECT name, count(*), sum(self_ns) FROM ranges GROUP BY name"],
    ["report", "trace", "-o", "out"],
    *(["export", "trace", "--to", form, "-o", "-"] for form in STREAMED),
    *(["export", "trace", "--to", form, "-o", "out"] for form in ["sqlite", "otf2", "parquet"]),
]


@pytest.fixture(scope="module")
def traces(build_tree, build, tmp_path_factory):
    """Every stored version, a job on several clocks, and a recording with several chunks."""
    folder = tmp_path_factory.mktemp("sound")
    run(build_tree / "tests/made_up_job", folder / "job", "1")
    furrow = Furrow(build_tree, build)
    script = "start span push all repeat 9000 { push step pop } fork { mark child } stop 1 pop"
    furrow("record", "-o", folder / "long", "--", *furrow.script(script))
    return [*sorted((TESTS / "traces").iterdir()), folder / "job", folder / "long"]


def damaged(content, chance):
    if chance.random() < 0.3:
        # Half of the cuts fall between chunks, where nothing is left half-written.
        length = chance.randrange(len(content))
        return content[: chance.choice([length, max(0, content.rfind(b"\xf7chk", 0, length))])]
    changed = bytearray(content)
    for bit in chance.sample(range(8 * len(content)), chance.choice([1, 1, 2, 20])):
        changed[bit // 8] ^= 1 << bit % 8
    return changed


@pytest.mark.parametrize("seed", rounds(short=6, long=10_000 // CHANGES_IN_A_ROUND))
def test_cuts_and_flipped_bits(furrow, traces, seed):
    chance = random.Random(seed)
    for copy in ("trace", "sound"):
        shutil.copytree(traces[seed % len(traces)], copy, ignore=shutil.ignore_patterns("*.jsonl"))
    files = sorted(path for path in Path("trace").rglob("*") if path.is_file())

    def answer(command):
        done = furrow(*command, status=None)
        shutil.rmtree("out") if Path("out").is_dir() else Path("out").unlink(missing_ok=True)
        return done

    for _ in range(CHANGES_IN_A_ROUND):
        file, command = chance.choice(files), chance.choice(COMMANDS)
        content = file.read_bytes()
        file.write_bytes(damaged(content, chance))
        done = answer(command)
        file.write_bytes(content)

        assert done.returncode in (0, 1), (command, done.stderr)
        assert all(line.startswith("furrow: ") for line in done.stderr.splitlines()), done.stderr
        if file.name not in done.stderr and file.parent.stem not in done.stderr.split():
            # It did not need the damaged bytes.
            case = command, file, done.stderr
            assert "out" not in command, case
            assert (done.returncode, done.stdout) == (0, answer(command).stdout), case


def chunk_offsets(content):
    return [match.start() for match in re.finditer(b"\xf7chk", content)]


def test_a_cut_before_the_parts_is_not_taken_for_deleted_parts(furrow):
    shutil.copytree(TESTS / "traces/v4", "trace")
    file = min(Path("trace").glob("*.stream"))
    content = file.read_bytes()
    warnings = []
    for length in chunk_offsets(content):
        file.write_bytes(content[:length])
        warnings.append(f"{file.name} is damaged" in furrow("summary", "trace").stderr)
    assert warnings == [True] * 3


def test_status_tells_of_damage_in_the_events_that_it_reads(furrow):
    furrow("record", "-o", "trace", "--", *furrow.script("push open"))
    file = Path("trace/0.stream")
    content = file.read_bytes()
    for end in chunk_offsets(content)[1:]:
        file.write_bytes(content[: end - 1] + bytes([content[end - 1] ^ 1]) + content[end:])
        assert "0.stream is damaged" in furrow("status", "trace").stderr
