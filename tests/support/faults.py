"""How many seeded rounds a test of faults runs. `scripts/test faults` asks for the long form."""

import os


def rounds(short, long):
    return range(long if os.environ.get("FURROW_LONG_TESTS") else short)
