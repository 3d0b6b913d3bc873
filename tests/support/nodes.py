"""A cluster on this machine. Each node has a network, a name, shared memory and a clock of its own.

The nodes are wired to each other and to nothing else.
"""

import shlex
import subprocess

import pytest

from harness import environment, need, run

NETWORK = "10.99.0"
SPACES = ("--net", "--uts", "--mount", "--time")


class Cluster:
    def __init__(self, folder, shifts_s):
        self.names = [f"node{number}" for number in range(len(shifts_s))]
        self.shifts_s = shifts_s
        self.holders = []
        self.agent = folder / "ssh"
        self.hosts = folder / "hosts"

    def __enter__(self):
        probe = run(need("unshare"), *SPACES, "--fork", "true", status=None)
        if probe.returncode != 0:
            pytest.skip(f"namespaces are refused here: {probe.stderr.strip()}")
        need("ip")
        lines = [f"{NETWORK}.{at + 1} {name}\n" for at, name in enumerate(self.names)]
        self.hosts.write_text("127.0.0.1 localhost\n" + "".join(lines))
        try:
            self.pids = [self.boot(*node) for node in zip(self.names, self.shifts_s, strict=True)]
            self.wire()
        except BaseException:
            self.__exit__()
            raise
        self.write_agent()
        return self

    def __exit__(self, *_):
        for holder in self.holders:
            holder.communicate()

    def boot(self, name, shift_s):
        script = f"""hostname {name} && mount -t tmpfs none /dev/shm && mount -t sysfs none /sys &&
            mount --bind {self.hosts} /etc/hosts && ip link set lo up && echo $$ && exec cat"""
        command = ["unshare", *SPACES, f"--monotonic={shift_s}", "--fork", "sh", "-c", script]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.holders.append(subprocess.Popen(command, env=environment(), text=True, **pipes))
        pid = self.holders[-1].stdout.readline().strip()
        return pid or pytest.skip(f"a node cannot be made here: {self.holders[-1].stderr.read()}")

    def wire(self):
        orders = ["link add eth0 type bridge"]
        for at, pid in list(enumerate(self.pids))[1:]:
            orders += [f"link add to{at} type veth peer name eth0 netns {pid}"]
            orders += [f"link set to{at} master eth0 up"]
        done = run(*self.on(0), "ip", "-batch", "-", input="\n".join(orders), status=None)
        if done.returncode != 0:
            pytest.skip(f"nodes cannot be wired here: {done.stderr.strip()}")
        for at in range(len(self.pids)):
            orders = f"address add {NETWORK}.{at + 1}/24 dev eth0\nlink set eth0 up"
            run(*self.on(at), "ip", "-batch", "-", input=orders)

    def write_agent(self):
        """As ssh, it gives the command a fresh environment."""
        fresh = ["env", "-i", "PATH=/usr/bin:/bin", "HOME=/", "HWLOC_COMPONENTS=-opencl,-gl,-pci"]
        cases = "".join(
            f'{name}) shift; exec {shlex.join([*fresh, *self.on(at)])} sh -c "$*";;\n'
            for at, name in enumerate(self.names)
        )
        loop = f'while [ $# != 0 ]; do case "$1" in\n{cases}*) shift;;\nesac; done'
        self.agent.write_text(f"#!/bin/sh\n{loop}\nexit 1\n")
        self.agent.chmod(0o755)

    def on(self, node):
        """What goes before a command to run it there, in this folder."""
        return [
            need("nsenter"),
            f"--target={self.pids[node]}",
            *SPACES,
            f"--wdns={self.agent.parent}",
        ]

    def launch(self, mpi, ranks_on_each):
        """As Mpi.launch, for a launcher on node 0."""
        hosts = ",".join(f"{name}:{ranks_on_each}" for name in self.names)
        if mpi.is_open_mpi:
            only_here = ("OMPI_MCA_plm", "OMPI_MCA_oob")
            settings = [s for s in mpi.settings if not s.startswith(only_here)]
            settings += ["OMPI_MCA_btl=self,tcp", "OMPI_MCA_rtc=^hwloc", "PRTE_MCA_rtc=^hwloc"]
            options = [*mpi.launcher, "--mca", "plm_rsh_agent", self.agent, "--host", hosts]
        else:
            settings = [*mpi.settings, "UCX_TLS=self,tcp", "UCX_NET_DEVICES=eth0"]
            settings += ["UCX_TCP_BRIDGE_ENABLE=y"] * mpi.is_from_conda  # the first node has one
            options = ["-launcher", "ssh", "-launcher-exec", self.agent, "-hosts", hosts]
        ranks = str(ranks_on_each * len(self.names))
        return ["env", *settings, mpi.program("mpirun"), *options, "-n", ranks]
