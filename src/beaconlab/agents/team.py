"""An agent for a team whose members are played by different models."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from beaconlab.agents.model import Model
from beaconlab.core.agent import Agent, Request
from beaconlab.core.messages import Reply


@dataclass(frozen=True)
class Team(Agent):
    """Passes each request to the model that plays the speaker. The caller closes `agents`."""

    model: Model
    agents: Mapping[str, Agent]  # By `Model.key`.

    @property
    def runs_own_loop(self) -> bool:  # type: ignore[override]
        return self.agents[self.model.key].runs_own_loop

    async def reply(self, request: Request) -> Reply:
        return await self.answering(request).reply(request)

    def answering(self, request: Request) -> Agent:
        return self.agents[self.model.for_speaker(request.speaker).key]

    def files_read(self) -> dict[str, str | None]:
        agents = (self.agents[each.key] for each in self.model.participants())
        return {name: hashed for agent in agents for name, hashed in agent.files_read().items()}

    def describe(self) -> dict[str, Any]:
        members = {
            member: {"name": model.name, **self.agents[model.key].describe()}
            for member, model in self.model.members.items()
        }
        return {**self.agents[self.model.key].describe(), "members": members}
