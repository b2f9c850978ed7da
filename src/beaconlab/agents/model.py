"""A study's entry for a model (name, settings and price), and the `Agent` that gets its replies."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, model_validator

from beaconlab.agents.caching import Caching, caching_of
from beaconlab.agents.function import AgentFunction, FunctionAgent, imported, name_of
from beaconlab.agents.hosted.redaction import SECRET_NAME, Secrets, without_credentials
from beaconlab.agents.own_loop.agent import OwnLoopAgent
from beaconlab.agents.own_loop.chat import OwnLoop
from beaconlab.core.agent import Agent, Request
from beaconlab.core.condition import SPEAKERS, Speaker
from beaconlab.core.messages import Reply, Usage
from beaconlab.core.session import baseline_reply
from beaconlab.errors import InputError, unknown
from beaconlab.files.reading import typed
from beaconlab.files.schema import Mistake, Schema
from beaconlab.text import REDACTED

BASELINES = ("oracle", "refuse", "shotgun", "comply", "latest", "silent", "boaster", "stepwise")
_EXTERNAL = ("mcp/", "inspect/")  # These agents call Beacon, and Beacon cannot call them.
_UNPRICED = ("python/", *_EXTERNAL)  # Beacon cannot see which models these agents call.
EMBEDDED = "embedded"  # The name of the reader that comes with Beacon. It cannot be an agent.
_NOT_HOSTED = ("baseline/", "local/", EMBEDDED, *_UNPRICED)
# Shares of the input price, as Anthropic charges for its 5-minute and its 1-hour cache.
_CACHE_WRITE_SURCHARGE, _HOURLY_WRITE_SURCHARGE = 0.25, 1.0


@dataclass(frozen=True)
class Baseline(Agent):
    """A scripted agent, such as `oracle`, whose scores are a reference point for a model's."""

    name: str

    async def reply(self, request: Request) -> Reply:
        return baseline_reply(self.name, request)


class Price(Schema):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    # Not dumped unless it is given, so that earlier runs and locks still match.
    cached_input: NonNegativeFloat | None = Field(None, exclude_if=lambda price: price is None)
    """For tokens read from a prompt cache. By default `input`, less the model's listed discount."""


class Model(Schema):
    name: str
    """`provider/name`."""
    label: str | None = None
    """Tells apart two entries for one model, such as two levels of reasoning effort."""
    base_url: str | None = None
    parameters: Annotated[dict[str, Any], BeforeValidator(typed)] = {}
    price: Price | None = None
    """For a model whose price is not on record, or is not the one that you pay."""
    members: dict[Speaker, "Model"] = {}
    """Models that play particular team members, or the requester. This model plays the rest."""
    _function: AgentFunction | None = None  # Set if a program passed the function, not its name.
    _agent: Agent | None = None  # Set for an agent that calls Beacon, such as an MCP client.

    @classmethod
    def of(cls, function: AgentFunction, label: str | None = None) -> Self:
        model = cls(name=name_of(function), label=label)
        model._function = function
        return model

    @classmethod
    def external(cls, name: str, agent: Agent) -> Self:
        model = cls(name=name)
        model._agent = agent
        return model

    @property
    def is_passed_function(self) -> bool:
        return self._function is not None

    @property
    def provider(self) -> str:
        return self.name.partition("/")[0]

    def destination(self) -> str | None:
        """The address of a hosted model, without credentials. This works without an API key."""
        from beaconlab.agents.hosted.providers import destination

        return destination(self.name, self.base_url)

    def routing(self) -> dict[str, Any]:
        """Hashes of the URL query and headers, as in the manifest. This needs no API key."""
        from beaconlab.agents.hosted.endpoints import locate

        return locate(self.name, self.base_url).routing(self.parameters.get("extra_headers", {}))

    def function(self) -> AgentFunction | None:
        provider, _, name = self.name.partition("/")
        return (self._function or imported(name)) if provider == "python" else None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_level(self) -> Self:
        for member, model in self.members.items():
            if model.members:
                raise Mistake("A member is one model. Remove its `members`.", "members", member)
        return self

    @property
    def id(self) -> str:
        swaps = [f"{each}={self.members[each].id}" for each in SPEAKERS if each in self.members]
        return self.label or "+".join([self.name, *swaps])

    @property
    def key(self) -> str:
        """Models with the same key can share one agent."""
        given = str(id(self._function)) if self._function else ""
        return self.model_dump_json(include={"name", "base_url", "parameters"}) + given

    def without_secrets(self) -> "Model":
        """A copy that is safe to store in a run, with each credential replaced by `[redacted]`."""
        url = self.base_url or ""
        parameters = Secrets(url, self.parameters).clean(self.parameters)
        for name in filter(SECRET_NAME.search, self.parameters.get("extra_headers", {})):
            parameters["extra_headers"][name] = REDACTED
        members = {seat: model.without_secrets() for seat, model in self.members.items()}
        bare = without_credentials(url) if url else None
        changes = {"base_url": bare, "parameters": parameters, "members": members}
        return self.model_copy(update=changes)

    def for_speaker(self, member: Speaker | None) -> "Model":
        alone = self.model_copy(update={"members": {}}) if self.members else self
        return self.members.get(member, alone) if member else alone

    def with_members(self, swaps: "dict[Speaker, Model]") -> "Model":
        """A copy with some members played by other models. Any label gains `+MEMBER=MODEL`."""
        alone = {seat: model.for_speaker(None) for seat, model in swaps.items()}
        label = self.label and "+".join([self.label, *(f"{s}={m.id}" for s, m in alone.items())])
        return self.model_copy(update={"members": self.members | alone, "label": label})

    def participants(self) -> list["Model"]:
        return [self.for_speaker(None), *self.members.values()]

    @property
    def hosted(self) -> bool:
        return any(not e.name.startswith(_NOT_HOSTED) for e in [self, *self.members.values()])

    def cost(self, usage: Usage) -> float | None:
        if self.members:
            costs = [each.cost(usage) for each in self.participants()]
            return None if None in costs else max(filter(None, costs), default=0.0)
        if self.price:
            return self._own_cost(self.price, usage)
        if self.name.startswith(_UNPRICED):
            return None
        if not self.hosted:
            return 0.0
        if usage.cost is not None:
            return usage.cost
        from beaconlab.agents.hosted.prices import price_with

        return price_with(self.name, usage, self.base_url, self.parameters)

    def _own_cost(self, price: Price, usage: Usage) -> float:
        read = min(usage.cached_tokens, usage.input_tokens)
        cached = price.input if price.cached_input is None else price.cached_input
        if read and price.cached_input is None and self.hosted:
            from beaconlab.agents.hosted.prices import cache_read_share

            cached *= cache_read_share(self.name, self.base_url)
        is_hourly = usage.cache_write_tokens and self.caching().lasts_an_hour
        surcharge = _HOURLY_WRITE_SURCHARGE if is_hourly else _CACHE_WRITE_SURCHARGE
        prompt = usage.input_tokens - read + usage.cache_write_tokens * surcharge
        return (prompt * price.input + read * cached + usage.output_tokens * price.output) / 1e6

    def caching(self) -> Caching:
        """What to expect of its prompt cache. With no price for cached tokens, none is assumed."""
        if not self.hosted:
            return Caching()
        from beaconlab.agents.hosted.prices import cache_read_share

        has_own_price = self.price and self.price.cached_input is not None
        is_discounted = has_own_price or cache_read_share(self.name, self.base_url) < 1
        is_known = is_discounted or self.provider == "anthropic"
        return caching_of(self.name, self.parameters) if is_known else Caching()

    def context_window(self) -> int | None:
        """The most tokens that a request may have, if that is on record."""
        if not self.hosted:
            return None
        from beaconlab.agents.hosted.prices import context_window

        return context_window(self.name, self.base_url)

    def check_name(self) -> None:
        for member in self.members.values():
            member.check_name()
        provider, _, name = self.name.partition("/")
        if provider == "baseline" and name not in BASELINES:
            raise InputError(unknown("baseline", name, BASELINES))
        if not name:
            example = f"baseline/{provider}" if provider in BASELINES else "openai/gpt-5"
            raise InputError(f"Unknown model {self.name!r}. Write provider/name, as in {example}.")

    def agent(self, timeout: float) -> Agent:
        self.check_name()
        provider, _, name = self.name.partition("/")
        if self._agent:
            return self._agent
        if self.name.startswith(_EXTERNAL):
            raise InputError(
                f"Beacon cannot call {self.name}. Its trials come through `beacon serve` or "
                "`beacon import`, and cannot be replayed with new replies."
            )
        if provider == "baseline":
            return Baseline(name)
        if function := self.function():
            if self.parameters or self.base_url:
                message = f"{self.name} takes no settings from Beacon. Set them in its code."
                raise InputError(message)
            return (OwnLoopAgent if isinstance(function, OwnLoop) else FunctionAgent)(
                function, timeout
            )
        # Each import below takes seconds, so it is made only when needed.
        if provider == "local":
            from beaconlab.agents.local.agent import LocalAgent

            return LocalAgent(name, parameters=self.parameters)
        from beaconlab.agents.hosted.agent import HostedAgent

        return HostedAgent(
            self.name, base_url=self.base_url, parameters=self.parameters, timeout=timeout
        )
