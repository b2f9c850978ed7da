"""Repeats some work in the background whenever a run has changed."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

from beaconlab.errors import BeaconError
from beaconlab.text import for_terminal

_LEAST_PAUSE = 0.5  # Seconds.
_PAUSE_AFTER_AN_ERROR = 5.0


class Poller:
    def __init__(self, state: Callable[[], object], work: Callable[[], object]) -> None:
        """`state` is cheap to call, and gives a different value whenever `work` is due."""
        self._state, self._work = state, work
        self._done_for: object = object()
        self._lock = Lock()

    def catch_up(self) -> None:
        """Does the work now, if it is due."""
        with self._lock:
            if (state := self._state()) != self._done_for:
                self._work()
                self._done_for = state

    @contextmanager
    def polling(self) -> Iterator[None]:
        """On leaving, waits for work in progress, so that the run file is closed properly."""
        stopped = Event()
        thread = Thread(target=self._poll, args=(stopped,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    def _poll(self, stopped: Event) -> None:
        pause = _LEAST_PAUSE
        while not stopped.wait(pause):
            began = time.monotonic()
            try:
                self.catch_up()
                # Never more than half the time, since the run itself needs the processor.
                pause = max(_LEAST_PAUSE, time.monotonic() - began)
            except BeaconError as error:
                print(f"beacon: {for_terminal(str(error))}", file=sys.stderr)
                pause = _PAUSE_AFTER_AN_ERROR
