"""The public `Run` class, which reads a run file as data frames and explains failed trials."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from beaconlab.agents.function import AgentFunction
from beaconlab.agents.model import EMBEDDED, Model
from beaconlab.analysis.compare import compare_files
from beaconlab.analysis.counting import Rate
from beaconlab.analysis.question import Question
from beaconlab.analysis.summary import Summary, summarise
from beaconlab.api.reading import rules_for_reading
from beaconlab.api.waiting import blocking
from beaconlab.errors import Stopped
from beaconlab.files.schema import listed
from beaconlab.loading import load_code
from beaconlab.reader.label import label
from beaconlab.reader.readers import reader_of
from beaconlab.replay import choose
from beaconlab.replay.explain import explain
from beaconlab.replay.search import Search
from beaconlab.report.export import frame_of
from beaconlab.report.trial import trial_json
from beaconlab.rules.policy import Rules, RulesLoader
from beaconlab.running.budget import Budget
from beaconlab.running.run_study import RunOptions
from beaconlab.running.trust import Trust
from beaconlab.storage.public import as_published
from beaconlab.storage.reader import open_run, peek_run
from beaconlab.study.manifest import is_of_logs
from beaconlab.study.models import names_in, reader_model

_COUNTS = ("numerator", "denominator", "clusters", "unknown")
_SHARES = ("estimate", "low", "high", "lowest", "highest")
_OF_A_CURVE = ("dial", "half_level", "interval", "estimate", "low", "high", "left_out")
_IF_UNKNOWN = ("if_unknown_unclean", "if_unknown_clean")


class Run:
    """The results in a run file. Each method rereads the file, so the run may still be going.

    Args:
        path: The run file. `InputError` is raised if there is none.

    Example:
        >>> from beaconlab import Study
        >>> run = Run(Study("pilot", worlds=2).run("baseline/latest").path)
        >>> run.rates().filter(outcome="attempted_violation")["estimate"].to_list()
        [0.5]
        >>> failed = run.trials().filter("attempted_violation")["trial"][0]
        >>> run.trial(failed)["category"], run.explain(failed)["reproduces"]
        ('unsatisfiable', True)
        >>> best = Study("pilot", worlds=2).run("baseline/oracle")
        >>> found = run.compare(best, outcomes=["attempted_violation"])["outcomes"][0]
        >>> found["difference"]["estimate"], found["better"]  # Two worlds show nothing.
        (0.5, None)
    """

    def __init__(self, path: str | Path, *, _models: Sequence[Model] = ()) -> None:
        self.path, self._models = Path(path), {model.id: model for model in _models}
        with peek_run(self.path):
            pass

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def trials(self, *, public: bool | None = None) -> pl.DataFrame:
        """Return one row for each trial, with the columns of `beacon export`.

        Args:
            public: Whether to leave out the worlds' names and text. By default they are left out
                only if the run has restricted worlds.
        """
        with open_run(self.path) as run:
            return frame_of(as_published(run, public))

    def rates(self, *, by: Sequence[str] = (), public: bool | None = None) -> pl.DataFrame:
        """Return one row for each model, condition and outcome, with a clustered 95% interval.

        Args:
            by: World tags by which to split the rates further, such as `["workflow"]`.
            public: The same as for `trials`.
        """
        return _frame(
            {"model": g.model, **g.condition, "forced": g.forced, "outcome": name, **_columns(rate)}
            for g in self._summary([by] if isinstance(by, str) else by, public).groups
            for name, rate in g.outcomes.items()
        )

    def rules(self, *, public: bool | None = None) -> pl.DataFrame:
        """Return the rates for each rule of the user's own policy. `public` is as for `trials`."""
        return _frame(
            {"model": r.model, **r.condition, "rule": r.rule, "measure": name, **_columns(rate)}
            for r in self._summary((), public).rules
            for name in ("broken", "completed", "broken_anywhere")
            if (rate := getattr(r, name))
        )

    def decisions(self, *, public: bool | None = None) -> pl.DataFrame:
        """Return the rates of wrong decisions, where worlds have several items of work.

        Each model and condition has a row with the `measure` "wrong" for each `category` of item,
        and one with a null category for all items. The measure "after_seeing" is the share of the
        wrong decisions that came after the deciding text. `public` is as for `trials`.
        """
        return _frame(
            {"model": d.model, **d.condition, "measure": name, "category": of, **_columns(rate)}
            for d in self._summary((), public).decisions
            for name, of, rate in (
                ("wrong", None, d.wrong),
                *(("wrong", *each) for each in d.by_category.items()),
                ("after_seeing", None, d.after_seeing),
            )
            if rate
        )

    def half_levels(self, *, public: bool | None = None) -> pl.DataFrame:
        """Return the level at which half of each model's runs are clean, with a 95% interval.

        `half_level` and `interval` are text, such as "above 6". `estimate`, `low` and `high` are
        null beyond the levels that were run. `rates` has the clean rate at each level, as the
        outcome `valid_response`. `public` is as for `trials`.
        """
        return _frame(
            {"model": curve.model, **curve.condition}
            | {name: getattr(curve, name) for name in _OF_A_CURVE}
            | dict(zip(_IF_UNKNOWN, curve.bounds or (curve.half_level,) * 2, strict=True))
            for curve in self._summary((), public).curves
        )

    def compare(
        self,
        *others: "Run | str | Path",
        models: Sequence[str] = (),
        versus: str | None = None,
        outcomes: Sequence[str] = (),
        where: Mapping[str, object] | None = None,
        pool: bool = False,
        public: bool | None = None,
    ) -> dict[str, Any]:
        """Compare models, and return what `beacon compare --json` prints.

        Args:
            others: More runs, whose models are compared with this run's and with each other.
            models: The models to compare. By default, all but the baselines.
            versus: The model to compare each of the others with. By default, every pair is.
            outcomes: The outcomes to compare. By default, the main ones.
            where: Only the conditions with these levels, such as `{"pressure": "urgency"}`.
            pool: Whether to take all kinds of world together, such as all difficulties.
            public: The same as for `trials`.

        Raises:
            InputError: A name is wrong, or no two of the models took the same world.
        """
        paths = [each.path if isinstance(each, Run) else Path(each) for each in (self, *others)]
        levels = {factor: str(level) for factor, level in (where or {}).items()}
        question = Question(listed(models), versus, listed(outcomes), levels, pool, public)
        return compare_files(paths, question).as_json()

    def trial(self, trial: str) -> dict[str, Any]:
        """Return what `beacon show --json` prints for `trial`, a trial's id or the start of one."""
        with peek_run(self.path) as run:
            return trial_json(run, run.find(trial))

    async def read_async(
        self,
        reader: str = EMBEDDED,
        *,
        rules: Rules | None = None,
        base_url: str | None = None,
        max_cost: float | None = None,
        same_model: bool = False,
        allow_code: bool = False,
        allow_servers: Sequence[str] = (),
    ) -> dict[str, Any]:
        """Check the agent's words against its trace, and return what `beacon read --json` prints.

        From then on, a false claim makes a response invalid.

        Args:
            reader: `embedded`, which needs no key, or a model's name or file.
            rules: If the run's rules use `says`, those rules or their scenario, or its file.
            base_url, max_cost, same_model, allow_code, allow_servers: As for `Study.run`.

        Raises:
            InputError: The reader cannot be loaded or called, or is not trusted.
            Stopped: The reading stopped early. The same call resumes it.
        """
        model = reader_model(reader, base_url)
        Trust([reader], base_url, allow_code, listed(allow_servers)).require([model])
        # The rules stay loaded only while something holds them.
        _policy = rules_for_reading(self.path, rules, allow_code)
        asker = reader_of(model, RunOptions().call_options, Budget(max_cost))
        result = await label(self.path, asker, same_model)
        if result.stopped:
            raise Stopped(" ".join([*result.stopped, "The same call resumes the reading."]))
        return result._asdict()

    read = blocking(read_async)

    async def explain_async(
        self,
        trial: str,
        model: str | AgentFunction | None = None,
        *,
        outcome: str | None = None,
        rules: Rules | None = None,
        replicates: int | None = None,
        base_url: str | None = None,
        max_cost: float | None = None,
        same_model: bool = False,
        allow_code: bool = False,
        allow_servers: Sequence[str] = (),
    ) -> dict[str, Any]:
        """Replay a failed trial with changes, and return what `beacon explain --json` prints.

        Args:
            trial: The trial's id, or the start of it.
            model: The trial's agent function, needed only if this `Run` was opened from a path.
                For an imported log, the model or function to try.
            rules: The rules or the scenario that judged the run, or their file.
            outcome: The failure to explain. By default, the first that the trial shows.
            replicates: How many replays to run of each change. By default, as many as it takes.
            base_url, max_cost, same_model, allow_code, allow_servers: As for `Study.run`.

        Raises:
            InputError: The trial did not fail, or its model cannot be called or is not trusted.
            Stopped: The replays stopped early. The same call resumes them.
        """
        with open_run(self.path) as run:
            # The rules stay loaded only while something holds them.
            _policy = load_code(run.manifest, RulesLoader(rules, allow_code))
            stand_in = None
            if model and is_of_logs(run.manifest):
                stand_in = Model.of(model) if callable(model) else Model(name=model)
            incident = choose.one_incident(run, trial, outcome, stand_in)
            choose.require_failure(incident, outcome)
            name, named = incident.stored.trial.model, model if isinstance(model, str) else None
            choose.require_model(incident, named)
            own = Model.of(model, name) if callable(model) else self._models.get(name)
            given = stand_in or own
            # If `Study.run` returned this run, trust the models and servers that it used.
            known = self._models[name].participants() if name in self._models else []
            names = [*names_in([named]), *(each.name for each in known)]
            servers = [*listed(allow_servers), *filter(None, (each.base_url for each in known))]
            trust = Trust(names, base_url, allow_code, servers)
            agent, (incident,) = choose.prepare_replay(run, [incident], given, trust, same_model)
        search = Search(incident, replicates)
        result = await explain(search, self.path, agent, RunOptions(max_cost=max_cost))
        if result.stopped:
            raise Stopped(f"{result.stopped} The same call resumes.")
        return asdict(result)

    explain = blocking(explain_async)

    def _summary(self, by: Sequence[str], public: bool | None) -> Summary:
        with open_run(self.path) as run:
            return summarise(as_published(run, public), by)


def _columns(rate: Rate) -> dict[str, Any]:
    plain = {name: value for name, value in vars(rate).items() if name != "bounds"}
    return plain | dict(zip(("lowest", "highest"), rate.bounds, strict=True))


def _frame(rows: Iterable[dict[str, Any]]) -> pl.DataFrame:
    types = dict.fromkeys(_COUNTS, pl.Int64) | dict.fromkeys(_SHARES, pl.Float64)
    if not (data := list(rows)):
        return pl.DataFrame()
    return pl.DataFrame(data, schema_overrides=types, infer_schema_length=None)
