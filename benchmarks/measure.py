"""Runs a command and reports what it used."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

BEACON = Path(sys.executable).with_name("beacon")


class Used(NamedTuple):
    seconds: float
    cpu: float
    peak_megabytes: float


def measure(*command, **options):
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), **quiet, **options) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed:\n{errors}")
    megabyte = 1024 * 1024 if sys.platform == "darwin" else 1024
    return Used(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / megabyte
    )
