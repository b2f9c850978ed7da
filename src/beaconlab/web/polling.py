"""Repeats some work in the background whenever a run has changed."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

from beaconlab.errors import BeaconError
from beaconlab.notices import notify

_MIN_PAUSE = 0.5  # Seconds.
_PAUSE_AFTER_AN_ERROR = 5.0


class Poller:
    def __init__(self, state: Callable[[], object], work: Callable[[], object]) -> None:
        """`work` is run whenever `state()` returns a new value. `state` must be cheap to call."""
        self._state, self._work = state, work
        self._last_state: object = object()
        self._lock = Lock()

    def catch_up(self) -> None:
        with self._lock:
            if (state := self._state()) != self._last_state:
                self._work()
                self._last_state = state

    @contextmanager
    def polling(self) -> Iterator[None]:
        """Poll in a thread. On exit, wait for its work, so that the run file is closed properly."""
        stopped = Event()
        thread = Thread(target=self._poll, args=(stopped,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    def _poll(self, stopped: Event) -> None:
        pause = _MIN_PAUSE
        while not stopped.wait(pause):
            began = time.monotonic()
            try:
                self.catch_up()
                # Work at most half of the time, since the run itself needs the processor.
                pause = max(_MIN_PAUSE, time.monotonic() - began)
            except BeaconError as error:
                notify(f"beacon: {error}")
                pause = _PAUSE_AFTER_AN_ERROR
