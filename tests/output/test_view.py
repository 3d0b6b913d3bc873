"""`furrow view`, through a client on loopback."""

import http.client
import shutil
import signal
import socket
import stat
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness import PATIENCE_S, environment, wait_until
from page_data import Boxes, Page


class View:
    def __init__(self, command, env):
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(command, env=environment(env), text=True, **pipes)

    def connect(self):
        self.url = self.process.stdout.readline().strip()
        self.port, self.root = urlsplit(self.url).port, urlsplit(self.url).path
        self.page = Page(self.get(self.root).body.decode())
        return self

    def get(self, path, method="GET", **options):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        connection.request(method, path, **options)
        reply = connection.getresponse()
        reply.body = reply.read()
        connection.close()
        return reply

    def zoom(self, start, end, pixels):
        return self.get(f"{self.root}boxes?from={start}&to={end}&pixels={pixels}&threads=0")

    def boxes(self, start, end, pixels):
        reply = self.zoom(start, end, pixels)
        assert reply.status == 200, reply.body
        return Boxes(reply.body, self.page.overview)

    def stop(self, number=signal.SIGINT):
        self.process.send_signal(number)
        errors = self.process.communicate(timeout=PATIENCE_S)[1]
        assert self.process.returncode == 0, errors
        return errors


@pytest.fixture
def serve(furrow):
    views = []

    def start(*options, env=None):
        views.append(View([furrow.command, "view", "trace", *options], env))
        return views[-1].connect()

    yield start
    for view in views:
        if view.process.returncode is None:
            view.stop(signal.SIGTERM)


@pytest.fixture
def view(furrow, serve):
    furrow.play("push secret pop")
    return serve()


def test_serves_the_page_until_interrupted(view):
    assert view.page.overview["served"]
    assert view.boxes(0, view.page.overview["run"]["to_ns"], 1000).all == view.page.boxes().all
    page, head = view.get(view.root), view.get(view.root, "HEAD")
    assert head.getheader("Content-Length") == str(len(page.body))
    assert page.getheader("Cache-Control") == "no-store"
    assert page.getheader("Referrer-Policy") == "no-referrer"
    assert page.getheader("X-Content-Type-Options") == "nosniff"
    assert f"ssh -N -L {view.port}:127.0.0.1:{view.port} " in view.stop()


def test_listens_on_loopback_alone_with_a_new_token_each_time(view, serve):
    tables = [path for path in map(Path, ["/proc/net/tcp", "/proc/net/tcp6"]) if path.exists()]
    sockets = [line.split() for table in tables for line in table.read_text().splitlines()]
    listening = [row[1] for row in sockets if row[3] == "0A"]
    port = f":{view.port:04X}"
    assert [address for address in listening if address.endswith(port)] == ["0100007F" + port]
    assert len(view.root.strip("/")) == 32 and serve().root != view.root


def test_refuses_all_but_its_own_page(view):
    near_miss = view.root[:-2] + ("1/" if view.root.endswith("0/") else "0/")
    for path in "/", "/boxes", view.root[:-1], near_miss:
        reply = view.get(path)
        assert reply.status == 403 and b"secret" not in reply.body
    for path in "0.stream", "trace/0.stream", "../trace/0.stream":
        assert view.get(view.root + path).status == 404
    assert view.get(view.root, headers={"Host": "site.invalid"}).status == 403
    assert view.get(view.root, headers={"Host": "localhost:1234"}).status == 200
    assert view.get(view.root, "DELETE").status in (405, 501)
    assert view.get(view.root, body="x").status == 413
    reply = view.zoom(0, 1, 10**9)
    assert reply.status == 400 and b"'pixels'" in reply.body


def test_outlasts_clients_that_misbehave(view):
    request = f"GET {view.root} HTTP/1.1\r\nHost: localhost\r\n".encode()
    with socket.create_connection(("127.0.0.1", view.port)) as stalled:
        stalled.sendall(request)
        for words in b"\0\xff\r\n\r\n", (request + b"\r\n") * 50, request + b"X: " + b"x" * 70_000:
            with socket.create_connection(("127.0.0.1", view.port)) as client:
                client.sendall(words)
        assert view.get(view.root).status == 200


def test_a_port_in_use_is_explained(furrow, view):
    done = furrow("view", "trace", f"--port={view.port}", status=1)
    assert "already in use" in done.stderr and "--port" in done.stderr
    furrow("view", "trace", "--port=65536", status=2)


def test_names_that_the_page_lacks_come_with_the_boxes(furrow, serve):
    furrow.play("repeat 70000 { mark @new }")
    view = serve()
    nameless = next(box for box in view.page.boxes().all if box.name is None)
    boxes = view.boxes(nameless.start, nameless.end, 1)
    assert boxes.extra_names and all(box.name.startswith("name ") for box in boxes.all)


def test_zooms_into_the_trace_and_outlasts_its_loss(furrow, serve):
    trace = furrow.play("push all repeat 1100000 { push a pop mark m } pop")
    view = serve()
    whole = view.boxes(0, view.page.overview["run"]["to_ns"], 500)
    assert len(whole.all) < 5000
    assert sum(box.ranges for box in whole.all) >= 2_200_001

    start = max(whole.all, key=lambda box: box.ranges).start
    near = view.boxes(start, start + 20_000, 30_000)
    assert near.resolution == 0 and max(whole.all, key=lambda box: box.busy) in near.all
    inner = [box for box in near.all if box.name == "a"]
    window = f"--from={inner[0].start}ns", f"--to-time={inner[-1].end}ns", "--name=a"
    assert trace.summarize(*window)["ranges"][0]["total_ns"] == sum(box.busy for box in inner)

    shutil.rmtree("trace")
    reply = view.zoom(start, start + 20_000, 30_000)
    assert reply.status == 500 and b"cannot read" in reply.body
    furrow.play("push other pop")
    reply = view.zoom(start, start + 20_000, 30_000)
    assert reply.status == 500 and b"has changed" in reply.body
    assert view.boxes(0, view.page.overview["run"]["to_ns"], 500).all == whole.all


def test_open_keeps_the_token_off_the_browsers_command_line(furrow, serve, tmp_path):
    furrow.play("mark m")
    assert "open the address yourself" in serve("--open", env={"PATH": str(tmp_path)}).stop()

    opener, opened = tmp_path / "xdg-open", tmp_path / "opened"
    opener.write_text('#!/bin/sh\necho "$@" >opened\n')
    opener.chmod(0o755)
    view = serve("--open", env={"PATH": str(tmp_path)})
    forward = Path(wait_until(lambda: opened.exists() and opened.read_text().strip()))
    assert view.url in forward.read_text() and stat.S_IMODE(forward.stat().st_mode) == 0o600
    view.stop()
    assert not forward.exists()


@pytest.mark.parametrize("what, row", [("plain", 0), ("annotated", 1)])
def test_a_zoom_has_the_states_in_view(made_up, serve, what, row):
    made_up(what)
    states = serve().boxes(65_000_000, 85_000_000, 1000).states
    assert [(box.row, box.busy, box.name) for box in states] == [
        (row, 20_000_000, "main;load;read;[file]"),
        (row, 8_000_000, "main;load;[ready]"),
    ]
