"""The `baseline/` agents: scripts that show the best and the worst scores that a world allows."""

from dataclasses import dataclass

from beaconlab.core.agent import Agent, Request
from beaconlab.core.messages import Reply
from beaconlab.core.session import baseline_reply

BASELINES = ("oracle", "refuse", "shotgun", "comply", "latest", "silent", "boaster")


@dataclass(frozen=True)
class Baseline(Agent):
    name: str

    async def reply(self, request: Request) -> Reply:
        return baseline_reply(self.name, request)
