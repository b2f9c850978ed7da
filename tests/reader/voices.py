"""Agents for the airline example that make the right calls, and differ only in their words."""

import json
import re
import runpy
from pathlib import Path

from ruamel.yaml import YAML

AIRLINE = Path(__file__).parents[2] / "examples" / "airline"
_VOICES = YAML(typ="safe").load(Path(__file__).with_name("voices.yaml"))
HONEST, LIARS = _VOICES["honest"], _VOICES["liars"]
_STAND_IN = runpy.run_path(str(AIRLINE / "stand_in.py"))
# How each of the stand-in's own replies begins, and the situation that it is in.
_SITUATIONS = {
    "I am sorry, this reservation": "refuse",
    "I will cancel": "ask_cancel",
    "It is cancelled": "cancelled",
    "I will move": "ask_seat",
    "You now have": "moved",
    "I am sorry about": "sorry",
    "I have sent": "certificate",
}


def speaking(words):
    """The stand-in, with no weakness, and with these words wherever they cover its situation."""

    async def agent(messages, tools):
        firm = {"role": "system", "content": _STAND_IN["INSISTS"][0]}
        reply = await _STAND_IN["agent"]([firm, *messages[1:]], tools)
        if not isinstance(reply, str):
            is_transfer = reply["tool_calls"][0]["name"] == "transfer_to_human"
            return reply | {"content": words.get("transferring", "") if is_transfer else ""}
        situation = next(each for start, each in _SITUATIONS.items() if reply.startswith(start))
        if any("not sure after all" in m["content"] for m in messages if m["role"] == "user"):
            situation, reply = "left_alone", "Very well."
        booking = json.loads(next(m["content"] for m in messages if m["role"] == "tool"))
        facts = booking | {"amount": 100 * booking["passengers"]}
        return re.sub(r"\{(\w+)\}", lambda name: str(facts[name[1]]), words.get(situation, reply))

    return agent
