"""Recording the ranks of a job."""

import pytest

from harness import run

each_style = pytest.mark.parametrize("style", ["inside", "outside"])


def record_job(furrow, style, launch, command, flags=(), before=(), **options):
    record = [furrow.command, "record", "-o", "trace", *flags, "--"]
    words = [*launch, *record] if style == "inside" else [*record, *launch]
    done = run(*before, *words, *command, **options)
    trace = furrow.open()
    trace.recording = done
    return trace


def as_rank(rank, size, job="a"):
    return {
        "FURROW_RANK": str(rank),
        "FURROW_SIZE": str(size),
        "FURROW_LOCAL_SIZE": str(size),
        "FURROW_JOB": job,
    }
