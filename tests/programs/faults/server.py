"""A server whose spawned workers are ended by a signal, each in the middle of a request."""

import multiprocessing
import os
import signal

import roctx


def serve(line):
    while True:
        request = line.recv()
        roctx.rangePush(request)
        line.send(request)
        if request == "stuck":
            signal.pause()
        roctx.rangePop()


if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    roctx.rangePush("server")
    for ending in (signal.SIGTERM, signal.SIGKILL):
        near, far = context.Pipe()
        worker = context.Process(target=serve, args=(far,))
        worker.start()
        for request in ["request"] * 100 + ["stuck"]:
            near.send(request)
            near.recv()
        os.kill(worker.pid, ending)
        worker.join()
        print(worker.exitcode)
    roctx.rangePop()
