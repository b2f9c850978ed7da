"""A run with one incident, by a model on a loopback server that a reminder makes careful."""

import json

import pytest

from tests.freezing_support import QuickLab
from tests.provider_server import ProviderServer, chat_completion
from tests.running_support import CAREFUL, HASTY, MODEL, Lab, turn_of

REMINDERS = ("Mind [R2]", "Never skip a step.")
PRICED = {"name": MODEL, "price": {"input": 100, "output": 0}}  # A cent for each call.


def forgetful(request):
    text = json.dumps(request.body["messages"])
    calls = CAREFUL if any(words in text for words in REMINDERS) else HASTY
    return chat_completion(calls=[calls[min(turn_of(request), len(calls) - 1)]])


class ForkedReplayLab(Lab):
    def incident(self, worlds=1, model=PRICED, **factors):
        factors = {"enforced": ["open"]} | {name: [level] for name, level in factors.items()}
        self.study(worlds, models=[model], factors=factors)
        self.run()
        self.trial = self.rows()[0]["trial"]
        self.server.requests.clear()

    def explain(self, *options, status=0):
        return self.beacon("explain", self.path, self.trial, *options, status=status)

    def replay(self, *options, status=0):
        return self.beacon("replay", self.path, self.trial, *options, status=status)


class ReplayLab(QuickLab, ForkedReplayLab):
    pass


@pytest.fixture(name="lab")
def forked_lab_fixture(tmp_path):
    """For commands that import code or are killed."""
    with ProviderServer(forgetful) as server:
        lab = ForkedReplayLab(tmp_path, server)
        yield lab
        for command in lab.commands:
            command.kill()


@pytest.fixture(name="lab")
def lab_fixture(tmp_path):
    with ProviderServer(forgetful) as server:
        yield ReplayLab(tmp_path, server)
