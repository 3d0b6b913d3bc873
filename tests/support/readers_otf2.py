"""Reads an OTF2 export through otf2-print, and checks what the format asks of its events."""

import re
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

from harness import need, run


def printed(path, *options):
    done = run(
        need("otf2-print"), "-Werror", *options, Path(path) / "traces.otf2", text=False, errors=None
    )
    assert not done.stderr
    return done.stdout.decode()


def regions(path):
    """By id. A name may hold anything, so it is matched against the table of strings."""
    text = printed(path, "--show-global-defs", "--silent")
    strings = dict(re.findall(r'^STRING +(\d+)  "(.*?)"\n(?=[A-Z_]+ +\d+  )', text, re.M | re.S))
    pattern = (
        r'^REGION +(\d+)  Name: ".*?" <(\d+)> \(Aka\. ".*?" <(\d+)>\), '
        r'Descr\.: "(\w+) (\w+): .*?" <\d+>, '
        r'Role: (\w+), Paradigm: "?(\w+).*?, File: (?:"(.*?)" <\d+>|UNDEFINED), Begin: (\d+)'
    )
    return {
        id_: SimpleNamespace(
            name=strings[name],
            symbol=strings[symbol],
            domain=domain,
            type=type_,
            role=role,
            paradigm=paradigm,
            file=file,
            line=int(line),
        )
        for id_, name, symbol, domain, type_, role, paradigm, file, line in re.findall(
            pattern, text, re.M | re.S
        )
    }


def visits(path):
    """Each enter with its leave: the region, the location, the times and the attributes."""
    known = regions(path)
    pattern = r'^(ENTER|LEAVE) +(\d+) +(\d+)  Region: ".*?" <(\d+)>\n'
    pattern += r"(?: +ADDITIONAL ATTRIBUTES: (.*?\))\n)?"
    stacks, latest, found = defaultdict(list), defaultdict(int), []
    for step, location, time, region, more in re.findall(pattern, printed(path), re.M | re.S):
        assert int(time) >= latest[location]
        latest[location] = int(time)
        args = dict(re.findall(r'\("(.*?)" <\d+>; \w+; "?(.*?)(?:" <\d+>)?\)(?:, |$)', more))
        if step == "ENTER":
            visit = SimpleNamespace(
                region=known[region], location=int(location), start=int(time), args=args
            )
            stacks[location].append(visit)
            found.append(visit)
        else:
            visit = stacks[location].pop()
            assert visit.region is known[region]
            visit.ns, visit.args = int(time) - visit.start, visit.args | args
    assert not any(stacks.values())
    return found


def totals(path, type_="range"):
    """{(domain, name): (count, total_ns)}"""
    sums = {}
    for visit in visits(path):
        if visit.region.type == type_:
            key = visit.region.domain, visit.region.name
            count, ns = sums.get(key, (0, 0))
            sums[key] = count + 1, ns + visit.ns
    return sums
