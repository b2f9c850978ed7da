"""The thread that loads the model and runs it, so that the event loop never waits."""

import atexit
import threading
from concurrent.futures import CancelledError, Future
from queue import SimpleQueue

from beaconlab.agents.local.batch import MAX_BATCH_SIZE, Batch, resolve
from beaconlab.agents.local.cache import PrefixCache
from beaconlab.agents.local.checkpoint import Checkpoint, first_line
from beaconlab.agents.local.codec import Codec
from beaconlab.agents.local.forward import ModelRunner
from beaconlab.agents.local.sampling import Parameters
from beaconlab.core.agent import CallFailed, Request
from beaconlab.core.messages import Reply


class Worker:
    def __init__(self, checkpoint: Checkpoint, parameters: Parameters) -> None:
        self._checkpoint = checkpoint
        self._parameters = parameters
        # `None` wakes the thread so that it notices `_stopping`.
        self._inbox: SimpleQueue[tuple[Request, Future[Reply]] | None] = SimpleQueue()
        self._pending: set[Future[Reply]] = set()
        self._failure: CallFailed | None = None
        self._loaded = threading.Event()
        self._stopping = threading.Event()
        # A daemon, because a download cannot be interrupted and must not hold up an exit.
        self._thread = threading.Thread(target=self._run, name="beacon-local", daemon=True)
        self._thread.start()
        # The process aborts if the interpreter ends while a thread is inside torch.
        atexit.register(self.stop)

    def submit(self, request: Request) -> Future[Reply]:
        """Cancelling the future takes the request out of the batch."""
        future: Future[Reply] = Future()
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        if self._failure:
            resolve(future, self._failure)
        else:
            self._inbox.put((request, future))
        return future

    def stop(self) -> None:
        """Cancel every request, and wait for the thread to abort its forward pass."""
        atexit.unregister(self.stop)
        self._stopping.set()
        self._inbox.put(None)
        for future in self._pending.copy():
            future.cancel()
        if self._loaded.is_set():
            self._thread.join()

    def _run(self) -> None:
        try:
            self._serve()
        except CancelledError:
            return
        except CallFailed as error:
            self._fail(error)
        except Exception as error:  # Out of memory, say. Callers must not be left waiting.
            message = f"The local model {self._checkpoint.name!r} failed: {first_line(error)}."
            failure = CallFailed("unavailable", message)
            failure.__cause__ = error
            self._fail(failure)

    def _serve(self) -> None:
        loaded, has_vision = self._checkpoint.load(), self._checkpoint.has_vision
        self._loaded.set()
        codec = Codec(self._checkpoint, self._parameters, loaded)
        forward = ModelRunner(loaded.model, self._check_stop, may_pack=not has_vision)
        cache = PrefixCache(self._checkpoint.cache_budget())
        # Some vision models store position state on the model, so they run one request at a time.
        batch = Batch(forward, cache, 1 if has_vision else MAX_BATCH_SIZE)
        while True:
            self._check_stop()
            if batch.busy and self._inbox.empty():
                batch.step()
            elif job := self._inbox.get():
                request, future = job
                try:
                    batch.add(codec.start(request, future))
                except CallFailed as error:
                    resolve(future, error)

    def _check_stop(self) -> None:
        if self._stopping.is_set():
            raise CancelledError

    def _fail(self, failure: CallFailed) -> None:
        # Set first, so that a concurrent `submit` either sees the failure or is in the loop below.
        self._failure = failure
        for future in self._pending.copy():
            resolve(future, failure)
