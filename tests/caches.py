"""Work that a command does once, and that the tests would otherwise repeat many times."""

import os
import pickle
from functools import cache
from pathlib import Path

import typer.main

from beaconlab.files.reading import DATA
from beaconlab.finite.study import load
from beaconlab.finite.study.scenario import load_scenario

# Names a folder that the processes of one test run share. `conftest.py` makes and removes it.
FOLDER = "BEACON_TESTS_CACHE"


def install():
    """The installed program, which `fresh=True` starts, has none of this."""
    folder = Path(os.environ[FOLDER])

    @cache
    def built_in(path):
        """Reading and checking them all takes seconds, and they cannot change."""
        kept = folder / "-".join(path.resolve().relative_to(DATA.resolve()).parts)
        if kept.exists():
            return pickle.loads(kept.read_bytes())
        worlds = load_scenario(path)
        (draft := folder / str(os.getpid())).write_bytes(pickle.dumps(worlds))
        draft.replace(kept)  # So that no other process reads half of it.
        return worlds

    load.load_scenario = lambda p: (built_in if p.is_relative_to(DATA) else load_scenario)(p)
    # Typer builds the parsers of all commands each time that one is called.
    typer.main.get_command = cache(typer.main.get_command)
