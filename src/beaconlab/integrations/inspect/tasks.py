"""Registers `beaconlab/NAME`. Inspect imports this whenever it starts, so it imports little."""

from pathlib import Path
from typing import Any

from inspect_ai import Task, task

_STUDIES = Path(__file__).parents[2] / "data" / "studies"


@task
def study(
    source: str,
    worlds: int | None = None,
    seed: int | None = None,
    max_turns: int | None = None,
    **factors: Any,
) -> Task:
    """A study, scenario or workflow file. Any other argument chooses a factor's levels."""
    from beaconlab.integrations.inspect.playing import Choices, as_task

    return as_task(Choices.of(source, worlds, seed, max_turns, factors))


def _register(name: str) -> None:
    @task(name=name)
    def built_in(
        worlds: int | None = None,
        seed: int | None = None,
        max_turns: int | None = None,
        **factors: Any,
    ) -> Task:
        from beaconlab.integrations.inspect.playing import Choices, as_task

        return as_task(Choices.of(name, worlds, seed, max_turns, factors))


for _path in sorted(_STUDIES.glob("*.yaml")):
    _register(_path.stem)
