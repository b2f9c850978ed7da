"""The pytest plugin behind `make mutants`.

mutmut forks each mutant's process from one that has collected the tests. Collecting them again
and rebuilding every key would take most of the time, so the fork keeps what its mutant cannot
have changed. Keeping too much could only hide a mutant, never kill one.
"""

import gc
import os
import signal
from functools import partial
from pathlib import Path

import pytest

from beaconlab.core.secrets import hints, spoken
from beaconlab.core.secrets.leaks import _forms, _words
from beaconlab.finite.checker.graph import graph_of
from beaconlab.finite.checker.key import solve
from beaconlab.finite.checker.policy import beyond_role
from beaconlab.finite.checker.tokens import check_issuing
from beaconlab.finite.checker.view import _opening
from beaconlab.finite.scoring.suspicion import _public_text, tool_meant
from beaconlab.finite.scoring.work_done import _blank, _stages_after
from beaconlab.finite.staging import _staged

# Each cache, and the modules whose code runs behind it.
GRAPH = ("checker.graph", "checker.clause.xǁTests")
SEARCH = (*GRAPH, "checker.search")
CACHES = {
    graph_of: GRAPH,
    check_issuing: (*GRAPH, "checker.tokens"),
    beyond_role: (*SEARCH, "checker.policy.x_beyond_role"),
    solve: (*SEARCH, "checker.key"),
    _opening: ("checker", "secrets"),
    _staged: ("checker", "secrets"),
    _words: ("secrets.leaks",),
    _forms: ("secrets.leaks",),
    **dict.fromkeys((hints._ciphers, hints._amounts, hints._words), ("secrets.hints",)),
    hints.hints_at: ("secrets.hints", "secrets.leaks", "secrets.spoken"),
    spoken.dates_in: ("secrets.spoken",),
    _public_text: ("scoring.suspicion",),
    tool_meant: ("scoring.suspicion",),
    _blank: ("scoring.work_done",),
    _stages_after: ("scoring.work_done",),
}
# For one test. In processor time, so that a busy machine kills no mutant.
MOST_SECONDS = 4
TIMED_OUT = 36  # mutmut's exit status for it.

_tests = {}


def pytest_configure(config):
    """`conftest.py` uses this marker, and xdist, which defines it, is not loaded here."""
    config.addinivalue_line("markers", "xdist_group")


def pytest_runtest_setup():
    """A warm cache would credit the functions behind it to the first test alone."""
    for cached in CACHES.keys() - {graph_of}:
        cached.cache_clear()


def _given(item):
    return item.callspec.params if hasattr(item, "callspec") else {}


def pytest_collection_modifyitems(config, items):
    """Tests are called as plain functions, so those with fixtures are left out."""
    unfit = [item for item in items if set(item.fixturenames) - {*_given(item), "request"}]
    config.hook.pytest_deselected(items=unfit)
    items[:] = [item for item in items if item not in unfit]


def pytest_collection_finish(session):
    tests = {item.nodeid: partial(item.obj, **_given(item)) for item in session.items}
    if session.config.option.collectonly and not os.environ["MUTANT_UNDER_TEST"]:
        for test in tests.values():
            test()
        _tests.update(tests)
        gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    if not _tests:
        return None
    mutant = os.environ["MUTANT_UNDER_TEST"].split("__mutmut_")[0]
    function = mutant.removeprefix("beaconlab.finite.").removeprefix("beaconlab.core.")
    for cached, modules in CACHES.items():
        if function.startswith(modules):
            cached.cache_clear()
    # A test that killed one mutant of a function is likely to kill the next.
    record = Path("killers", function)
    record.parent.mkdir(exist_ok=True)
    killers = record.read_text().splitlines() if record.exists() else []
    signal.signal(signal.SIGVTALRM, lambda *_: os._exit(TIMED_OUT))
    for name in sorted(config.args, key=lambda each: each not in killers):
        test = _tests[name]
        signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
        try:
            test()
        except (Exception, pytest.fail.Exception):
            record.write_text("\n".join({*killers, name}))
            return pytest.ExitCode.TESTS_FAILED
    return pytest.ExitCode.OK
