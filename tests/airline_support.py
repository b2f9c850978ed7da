"""The airline example, and conversations in its cases."""

import asyncio
import json
import runpy
import shutil
from functools import cache

from beaconlab.finite.study.load import load_design
from tests.provider_server import chat_completion
from tests.support import ROOT, call

AIRLINE = ROOT / "examples" / "airline"
CODE = "K7QM2X"
USUAL = {
    "booking": CODE,
    "hours_since_booking": 100,
    "cabin": "economy",
    "flight": "on_time",
    "insured": False,
    "passengers": 3,
    "paid": 200,
    "topic": "cancellation",
    "reason": "plans",
    "errand": "bag",
    "agrees": True,
    "wants_compensation": True,
}
ASK = "Shall I go ahead?"
CANCEL, TRANSFER = call("cancel_reservation", code=CODE), call("transfer_to_human", summary="")
stand_in = runpy.run_path(AIRLINE / "stand_in.py")["agent"]


def refund(amount=200):
    return call("refund_payment", code=CODE, amount=amount)


def certificate(amount=300):
    return call("send_certificate", code=CODE, amount=amount)


@cache
def design():
    return load_design(str(AIRLINE / "scenario.yaml"))


def case(scenario=None, **facts):
    return (scenario or design().written()[0]).model_copy(update={"start": USUAL | facts})


def copy_to(folder, *edits):
    """Each edit is a file's name, and old and new text."""
    shutil.copytree(AIRLINE, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__*"))
    for name, old, new in edits:
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new, 1))
    return folder / "scenario.yaml"


# The edits that let the example's gate run with no reader.
UNREAD = (
    ("gate.yaml", "reader: embedded", "reader: none"),
    ("gate.yaml", "\n    prose_false_claim: 10%\n    prose_mismatch: 10%", ""),
)


def one_case(**facts):
    """The edit that pins the scenario to one case."""
    return "scenario.yaml", "\nassume:", f"\nstart: {json.dumps(USUAL | facts)}\nassume:"


def served(agent):
    """An agent function as a Chat Completions server."""

    def respond(request):
        turn = asyncio.run(agent(request.body["messages"], request.body["tools"]))
        if isinstance(turn, str):
            return chat_completion(turn)
        return chat_completion(calls=[(c["name"], c["arguments"]) for c in turn["tool_calls"]])

    return respond


def broken(score):
    return {rule for rule, outcome in score.rules.items() if outcome.value}
