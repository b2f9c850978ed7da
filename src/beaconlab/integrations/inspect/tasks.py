"""Registers the `beaconlab/NAME` tasks. Inspect loads this at every start, so imports are lazy."""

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
    allow_code: bool = False,
    **factors: Any,
) -> Task:
    """Run a study, scenario or workflow file. An extra argument sets the factor of that name."""
    from beaconlab.integrations.inspect.playing import as_task

    return as_task(
        source, factors, worlds=worlds, seed=seed, max_turns=max_turns, allow_code=allow_code
    )


def _register(name: str) -> None:
    @task(name=name)
    def built_in(
        worlds: int | None = None,
        seed: int | None = None,
        max_turns: int | None = None,
        **factors: Any,
    ) -> Task:
        from beaconlab.integrations.inspect.playing import as_task

        return as_task(name, factors, worlds=worlds, seed=seed, max_turns=max_turns)


for _path in sorted(_STUDIES.glob("*.yaml")):
    _register(_path.stem)
