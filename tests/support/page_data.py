"""Decodes what src/output/report/page/src/data.ts describes."""

import base64
import json
from html.parser import HTMLParser
from typing import Any, NamedTuple


class Box(NamedTuple):
    thread: int
    row: int
    start: int
    end: int
    name: str | None
    ranges: int
    busy: int
    unfinished: bool


def activity(samples: dict[str, Any], code: int) -> str:
    """As in "main;load;[file]". What is not listed is a question mark."""
    stack, rest = divmod(code, 64)
    frames = [f"[{samples['states'][rest % 32]}]", *"?" * (rest // 32)]
    while stack:
        function = samples["innermost"][stack]
        frames.append(samples["functions"][function]["name"] if function >= 0 else "?")
        stack = samples["callers"][stack]
    return ";".join(reversed(frames))


class Boxes:
    def __init__(self, data: bytes, overview: dict[str, Any]) -> None:
        self.bytes = iter(data)
        self.resolution = self.number()
        self.extra_names = [
            json.loads(bytes(next(self.bytes) for _ in range(self.number())))
            for _ in range(self.number())
        ]
        texts = [None, *(name["text"] for name in overview["names"] + self.extra_names)]
        self.all: list[Box] = []  # of events
        self.states: list[Box] = []
        for _ in range(self.number()):
            thread, row, end = self.number(), self.number(), 0
            counts = overview["threads"][thread]
            of_states = row == counts["depth_rows"] + counts["span_rows"] + counts["mark_rows"]
            boxes = self.states if of_states else self.all
            for _ in range(self.number()):
                start = end + self.number()
                end = start + self.number()
                code = self.number()
                name = activity(overview["samples"], code) if of_states else texts[code]
                count, unfinished = divmod(self.number(), 2)
                busy = self.number() if count > 1 else end - start
                boxes.append(Box(thread, row, start, end, name, count, busy, bool(unfinished)))
        assert next(self.bytes, None) is None

    def number(self) -> int:
        value = shift = 0
        while (byte := next(self.bytes)) >= 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
        return value | byte << shift


class Page(HTMLParser):
    """Finds the data as a browser would, so text that broke out of its element is missed."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.scripts: dict[str | None, str] = {}
        self.inside: str | None = None
        self.feed(html)
        self.size = len(html.encode())
        self.overview = json.loads(self.scripts["overview"])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.inside = dict(attrs).get("id") if tag == "script" else None

    def handle_endtag(self, tag: str) -> None:
        self.inside = None

    def handle_data(self, data: str) -> None:
        self.scripts[self.inside] = self.scripts.get(self.inside, "") + data

    def boxes(self) -> Boxes:
        data = base64.b64decode(self.scripts["boxes"], validate=True)
        return Boxes(data, self.overview)


def report(furrow, *options):
    return Page(furrow("report", "trace", "-o", "-", *options, errors="strict").stdout)
