"""Groups of flags that commands share. Each is a dataclass with a field for each flag."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from beaconlab.cli import flags
from beaconlab.cli.flags import call_flag, cost_flag, finite, limit_flag, trust_flag
from beaconlab.cli.parsing import levels_of
from beaconlab.errors import InputError

if TYPE_CHECKING:
    from beaconlab.finite.study.design import FiniteDesign
    from beaconlab.running.caller import CallOptions
    from beaconlab.running.run_study import RunOptions
    from beaconlab.running.trust import Trust
    from beaconlab.study.design import Design


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Expand each dataclass parameter of a command, so that Typer sees a flag for each field."""
    declared = signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in declared if is_dataclass(p.annotation)}

    @wraps(command)
    def call(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{each.name: values.pop(each.name) for each in fields(group)})
        command(**values)

    flat: list[Parameter] = []
    for each in declared:
        flat += signature(each.annotation).parameters.values() if each.name in groups else [each]
    keywords = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in flat]
    call.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
    return call


@dataclass
class WorldFlags:
    seed: flags.Seed = None
    worlds: Annotated[int | None, Option(min=1, help="How many worlds to generate.")] = None
    settings: flags.Settings = None

    def design(self, study: str, allow_code: bool = False, **changes: Any) -> "Design":
        from beaconlab.agents.env_file import load_keys
        from beaconlab.loading import load_design

        load_keys()  # First, so that a file named by the study is refused if it holds an API key.
        design = load_design(study, allow_code)
        return design.varied(levels_of(self.settings), self.worlds, seed=self.seed, **changes)

    def finite_design(self, study: str, command: str) -> "FiniteDesign":
        """For a command that needs worlds whose states can be listed."""
        from beaconlab.finite.study.design import FiniteDesign

        if study.lower().endswith(".py") or not isinstance(
            found := self.design(study), FiniteDesign
        ):
            raise InputError(f"`beacon {command}` is for YAML worlds. Use `beacon check` on this.")
        return found


@dataclass
class StudyFlags(WorldFlags):
    """A study's size and limits. `beacon freeze` locks these, and `beacon run` has to match."""

    repetitions: flags.Repetitions = None
    limit: flags.Limit = None
    max_cost: flags.MaxCost = None
    max_turns: flags.MaxTurns = None
    max_tokens: Annotated[
        int | None, limit_flag(min=1, help="The most input and output tokens in a trial.")
    ] = None
    max_seconds: Annotated[
        float | None, limit_flag(min=0.001, callback=finite, help="A trial's time limit.")
    ] = None

    def design(self, study: str, allow_code: bool = False, **changes: Any) -> "Design":
        limits = {"turns": self.max_turns, "tokens": self.max_tokens, "seconds": self.max_seconds}
        return super().design(
            study, allow_code, repetitions=self.repetitions, limits=limits, **changes
        )


@dataclass(kw_only=True)  # So that --help lists these flags after those of a subclass.
class TrustFlags:
    base_url: Annotated[str | None, Option(metavar="URL", help="The model's server.")] = None
    allow_code: Annotated[
        bool, trust_flag("--allow-code", help="Run the Python code that a file names.")
    ] = False
    allow_server: Annotated[
        list[str] | None, trust_flag(metavar="URL", help="Let a file send your key here.")
    ] = None

    def trust(self, named: Sequence[str], has_remote_keys: bool = False) -> "Trust":
        """Return the code and servers that the user allows. `named` are the models they typed."""
        from beaconlab.running.trust import Trust

        return Trust(named, self.base_url, self.allow_code, self.allow_server, has_remote_keys)


@dataclass
class CallFlags(TrustFlags):
    max_connections: Annotated[int, call_flag(min=1, help="Requests at a time to each model.")] = 16
    max_retries: Annotated[int, call_flag(min=0, help="Retries of a failed call.")] = 5
    timeout: Annotated[
        float, call_flag(min=0.001, callback=finite, help="Seconds for each request.")
    ] = 600

    def call_options(self) -> "CallOptions":
        from beaconlab.running.caller import CallOptions

        return CallOptions(self.max_connections, self.max_retries, self.timeout)


@dataclass
class RunFlags(CallFlags):
    """The flags of a command that stores model replies in a run file, and so can be resumed."""

    same_model: Annotated[
        bool, call_flag("--same-model", help="Only the server has moved, so keep stored replies.")
    ] = False

    def run_options(self, **others: Any) -> "RunOptions":
        from beaconlab.running.run_study import RunOptions

        return RunOptions(call_options=self.call_options(), same_model=self.same_model, **others)


@dataclass
class ReplayFlags:
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="A model of the run, today's for a log, or a YAML file of it."),
    ] = None
    rules: flags.RulesFile = None
    dry_run: flags.DryRun = False
    as_json: flags.Json = False
    limit: Annotated[int | None, limit_flag(min=1, help="The most replays to run live.")] = None
    max_cost: Annotated[float | None, cost_flag(help="The cap, stored replays included.")] = None


@dataclass
class ReaderFlags:
    name: Annotated[
        str,
        Option(
            "--reader",
            metavar="NAME",
            help="`embedded`, a model, or a YAML file with a model's name, parameters and price.",
        ),
    ] = "embedded"
    dry_run: flags.DryRun = False
    as_json: flags.Json = False
    max_cost: Annotated[
        float | None, cost_flag(help="The most to spend on this reader.", rich_help_panel=None)
    ] = None
