"""The man page, and the completions in real shells."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE_S, environment, need, run

# What is typed before a tab, and the line that results.
COMPLETIONS = {
    "furrow summ": "furrow summary",
    "furrow summary --tre": "furrow summary --tree",
    "furrow summary some": "furrow summary some.trace",
    "furrow export t --to perf": "furrow export t --to perfetto",
    "furrow export t --to=perf": "furrow export t --to=perfetto",
    "furrow export t -o some": "furrow export t -o some.trace",
    "furrow export t --from some": "furrow export t --from some",
    "furrow record --trace roctx,openm": "furrow record --trace roctx,openmp",
    "furrow record --force -- sha512s": "furrow record --force -- sha512sum",
    "furrow record -- cat some": "furrow record -- cat some.trace",
    "furrow completion fi": "furrow completion fish",
}


@pytest.fixture
def share(furrow, build_tree):
    Path("some.trace").touch()
    return build_tree / "share"


def type_in(shell, setup):
    """Completes each line on a terminal, and has the shell print it."""
    terminal, other_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
    env = environment({"TERM": "xterm", "HOME": os.getcwd()})
    process = subprocess.Popen(["setsid", "--ctty", "--wait", *shell], env=env, **streams)

    def answer(keys):
        os.write(terminal, keys.encode())
        seen = b""
        while not (found := re.search(rb"RESULT (.*?)\r?\n.*ready> ", seen, re.S)):
            assert select.select([terminal], [], [], PATIENCE_S)[0], seen
            seen += os.read(terminal, 4096)
        return found[1].decode().rstrip(", ")

    try:
        answer(f"{setup}; PS1=rea''dy'> '; show() {{ echo RES''ULT \"$*\"; }}; show\n")
        return {line: answer(f"{line}\t\x01show \n") for line in COMPLETIONS}
    finally:
        os.close(terminal)
        os.close(other_end)
        process.wait(PATIENCE_S)


def test_bash(share):
    setup = f"source '{share}/bash-completion/completions/furrow'"
    assert type_in(["bash", "--norc"], setup) == COMPLETIONS


def test_zsh(share):
    setup = f"bindkey -e; fpath+='{share}/zsh/site-functions'; autoload compinit; compinit -uD"
    assert type_in([need("zsh"), "-f"], setup) == COMPLETIONS


def test_fish(share):
    script = "source $argv[1]; for line in $argv[2..]; echo (complete -C $line | cut -f1); end"
    file = share / "fish/vendor_completions.d/furrow.fish"
    offers = run(need("fish"), "-c", script, file, *COMPLETIONS, env={"HOME": os.getcwd()}).stdout
    for (typed, wanted), offered in zip(COMPLETIONS.items(), offers.splitlines(), strict=True):
        assert offered.split()[:1] == ([] if typed == wanted else wanted.split()[-1:]), typed


def test_the_man_page_has_every_command_and_option(furrow, share):
    env = {"MANWIDTH": "80", "LC_ALL": "C.UTF-8"}
    shown = run(need("man"), "--warnings=w", "-l", share / "man/man1/furrow.1", env=env)
    assert shown.stderr == ""
    sections = dict(re.findall(r"^   furrow (\w+) (.*?)(?=^ {0,3}\S)", shown.stdout, re.M | re.S))
    commands = re.findall(r"^  (\w+) ", furrow("--help").stdout.partition("commands:")[2], re.M)
    assert "record" in commands
    assert list(sections) == commands
    for command in commands:
        for flag in re.findall(r"^  (?:-\w,)?(--[\w-]+)", furrow(command, "--help").stdout, re.M):
            assert flag == "--help" or flag in sections[command]
