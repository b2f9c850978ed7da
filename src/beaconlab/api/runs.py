"""A run's results as data frames, and its incidents explained."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import polars as pl

from beaconlab.agents.function import AgentFunction
from beaconlab.agents.model import Model
from beaconlab.analysis.counting import Rate
from beaconlab.analysis.summary import Summary, summarise
from beaconlab.api.waiting import wait_for
from beaconlab.errors import Stopped
from beaconlab.files.schema import listed
from beaconlab.replay import choose
from beaconlab.replay.explain import explain
from beaconlab.replay.search import Search
from beaconlab.report.export import frame_of
from beaconlab.report.trial import trial_json
from beaconlab.running.run_study import RunOptions
from beaconlab.running.trust import Trust
from beaconlab.storage.public import as_published
from beaconlab.storage.reader import open_run, peek_run
from beaconlab.study.models import names_in, served_at

_COUNTS = ("numerator", "denominator", "clusters", "unknown")
_SHARES = ("estimate", "low", "high", "lowest", "highest")


class Run:
    """A run file. Each method reads it afresh, so it may still be growing."""

    def __init__(self, path: str | Path, *, _models: Sequence[Model] = ()) -> None:
        self.path, self._models = Path(path), {model.id: model for model in _models}
        with peek_run(self.path):
            pass

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def trials(self, *, public: bool | None = None) -> pl.DataFrame:
        """One row for each trial, with the columns of `beacon export`."""
        with open_run(self.path) as run:
            return frame_of(as_published(run, public))

    def rates(self, *, by: Sequence[str] = (), public: bool | None = None) -> pl.DataFrame:
        """One row for each model, condition and outcome, with its clustered 95% interval."""
        return _frame(
            [
                {
                    "model": g.model,
                    **g.condition,
                    "forced": g.forced,
                    "outcome": name,
                    **_flat(rate),
                }
                for g in self._summary([by] if isinstance(by, str) else by, public).groups
                for name, rate in g.outcomes.items()
            ]
        )

    def rules(self, *, public: bool | None = None) -> pl.DataFrame:
        """For a team's own policy, one row for each model, condition, rule and measure."""
        return _frame(
            [
                {"model": r.model, **r.condition, "rule": r.rule, "measure": name, **_flat(rate)}
                for r in self._summary((), public).rules
                for name, rate in zip(
                    ("broken", "completed", "broken_anywhere"), r.rates, strict=True
                )
                if rate
            ]
        )

    def trial(self, trial: str) -> dict[str, Any]:
        """As `beacon show --json` gives it."""
        with peek_run(self.path) as run:
            return trial_json(run, run.find(trial))

    def explain(
        self,
        trial: str,
        model: str | AgentFunction | None = None,
        *,
        outcome: str | None = None,
        replicates: int | None = None,
        base_url: str | None = None,
        max_cost: float | None = None,
        same_model: bool = False,
        allow_code: bool = False,
        allow_servers: Sequence[str] = (),
    ) -> dict[str, Any]:
        """As `beacon explain --json` gives it. An earlier run's function is given as `model`."""
        return wait_for(
            self.explain_async(
                trial,
                model,
                outcome=outcome,
                replicates=replicates,
                base_url=base_url,
                max_cost=max_cost,
                same_model=same_model,
                allow_code=allow_code,
                allow_servers=allow_servers,
            )
        )

    async def explain_async(
        self,
        trial: str,
        model: str | AgentFunction | None = None,
        *,
        outcome: str | None = None,
        replicates: int | None = None,
        base_url: str | None = None,
        max_cost: float | None = None,
        same_model: bool = False,
        allow_code: bool = False,
        allow_servers: Sequence[str] = (),
    ) -> dict[str, Any]:
        with open_run(self.path) as run:
            incident = choose.one_incident(run, trial, outcome)
            choose.require_failure(incident, outcome)
            name = incident.stored.trial.model
            choose.require_model(incident, model if isinstance(model, str) else None)
            given = Model.of(model, name) if callable(model) else self._models.get(name)
            # What this program has just run with, it has already allowed.
            known = self._models[name].cast() if name in self._models else []
            named = [*names_in([model if isinstance(model, str) else None])]
            named += (each.name for each in known)
            servers = [*listed(allow_servers), *filter(None, (each.base_url for each in known))]
            trust = Trust(named, base_url, allow_code, servers)
            own = choose.callable_model(run, name, given, trust)
            (own,) = served_at(base_url, [own]) if base_url else [own]
            trust.require([own])
            (incident,) = choose.as_of_now(run, [incident], own, same_model)
        result = await explain(
            Search(incident, replicates), self.path, own, RunOptions(max_cost=max_cost)
        )
        if result.stopped:
            raise Stopped(f"{result.stopped} The same call resumes.")
        return asdict(result)

    def _summary(self, by: Sequence[str], public: bool | None) -> Summary:
        with open_run(self.path) as run:
            return summarise(as_published(run, public), by)


def _flat(rate: Rate) -> dict[str, Any]:
    plain = {each.name: getattr(rate, each.name) for each in fields(rate) if each.name != "bounds"}
    return plain | dict(zip(("lowest", "highest"), rate.bounds, strict=True))


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    types = dict.fromkeys(_COUNTS, pl.Int64) | dict.fromkeys(_SHARES, pl.Float64)
    return (
        pl.DataFrame(rows, schema_overrides=types, infer_schema_length=None)
        if rows
        else pl.DataFrame()
    )
