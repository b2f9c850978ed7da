"""Imported only by the process that commands are forked from, to fill the caches that they use."""

import gc
from pathlib import Path
from tempfile import TemporaryDirectory

import typer.main

from beaconlab.agents.hosted.transport import tls_context
from beaconlab.cli.app import app
from beaconlab.core.condition import Condition
from beaconlab.finite.study.load import load_design
from beaconlab.study.manifest import harness
from tests import caches
from tests.airline_support import design
from tests.running_support import SCENARIO
from tests.support import baseline_score

caches.install()
typer.main.get_command(app)
harness()
tls_context()
with TemporaryDirectory() as folder:
    path = Path(folder, "w.yaml")
    path.write_text(SCENARIO.format(id="w", cluster="c", number=0))
    load_design(str(path))
for study in ("pilot", "authority"):  # Each has its own catalogue of directives.
    baseline_score("oracle", next(load_design(study).worlds()), Condition())
design()  # The search for its boundaries takes seconds.
gc.freeze()
