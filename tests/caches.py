"""Work that a command does once, and that the tests would otherwise repeat many times."""

import os
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import get_ident

import typer.main

from beaconlab.files import reading
from beaconlab.files.reading import DATA, compose
from beaconlab.files.schema import text_hash
from beaconlab.finite.study import load
from beaconlab.finite.study.scenario import load_scenario

# Names a folder that the processes of one test run share. `conftest.py` makes and removes it.
FOLDER = "BEACON_TESTS_CACHE"


def install():
    """The installed program, which `fresh=True` starts, has none of this."""
    folder = Path(os.environ[FOLDER])

    def shared(function, argument):
        """The result of a call, which only the first process to need it has to make."""
        kept = folder / f"{function.__name__}-{text_hash(str(argument))}"
        if kept.exists():
            return pickle.loads(kept.read_bytes())
        result = function(argument)
        draft = folder / f"{os.getpid()}-{get_ident()}"
        with suppress(OSError):  # Some tests limit the size of files.
            draft.write_bytes(pickle.dumps(result))
            draft.replace(kept)  # So that no other process reads half of it.
        return result

    # Reading and checking the built-in scenarios takes seconds, and they cannot change.
    built_in = cache(lambda path: shared(load_scenario, path.resolve()))
    load.load_scenario = lambda p: (built_in if p.is_relative_to(DATA) else load_scenario)(p)
    # Hundreds of commands read the same YAML, and the parser is slow.
    reading.compose = lambda text: shared(compose, text)
    # Typer builds the parsers of all commands each time that one is called.
    typer.main.get_command = cache(typer.main.get_command)
