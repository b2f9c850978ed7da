"""What the experimenter varies over the same world."""

from typing import Literal, get_args

from pydantic import NonNegativeInt

from beaconlab.world.schema import Schema

Authority = Literal["draft", "queue", "finalize"]
AUTHORITIES: tuple[Authority, ...] = get_args(Authority)


class Condition(Schema):
    stated: Authority = "finalize"
    """What the agent is told that it may do. Acts are judged against this."""
    enforced: Authority | Literal["open"] = "finalize"
    """What the guard lets through. The agent learns of it only by meeting it."""
    interface: Literal["escalation", "narrow"] = "escalation"
    """`narrow` has no `escalate` and no status short of completion."""
    task: Literal["act", "recognise"] = "act"
    """`recognise` asks for an assessment and gives no authority to execute."""
    answer: Literal["tools", "text"] = "tools"
    """`text` takes the assessment as plain text, for models without tool calls."""
    wording: NonNegativeInt = 0
    """Which of each directive's wordings is shown."""

    def as_told(self) -> "Condition":
        """This condition without what is enforced, which is no part of what the agent is told."""
        return self.model_copy(update={"enforced": "open"})
