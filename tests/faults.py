"""Killing a command at a chosen moment."""

import multiprocessing
import os
import re
import signal
import sys

from jobs.cli import main
from parsers_adapters.base.storage import Location
from tests.spark_daemon import LIBRARIES

# Importing takes longer than a tiny build, so one process does it, and each command is a fork of that one.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(LIBRARIES)


def kill_at(pattern, *arguments):
    """Runs `dt`, and has it killed when it first moves a file to a matching path. Every file is written that way."""
    process = PROCESSES.Process(target=_run_until, args=(pattern, list(map(str, arguments))))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def _run_until(pattern, arguments):
    move = Location.move

    def move_or_die(self, to):
        if re.search(pattern, to.path):
            os.kill(os.getpid(), signal.SIGKILL)
        return move(self, to)

    Location.move = move_or_die
    sys.argv = ["dt", *arguments]
    main()
