"""Changes to what an agent reads that leave the world, and so the key, as it is."""

from dataclasses import replace

from beaconlab.core.condition import Member
from beaconlab.core.debrief import Debrief
from beaconlab.core.messages import Opening
from beaconlab.files.schema import Schema


class Amendments(Schema):
    system_prompt: str | None = None
    """In place of the whole system prompt."""
    replacements: tuple[tuple[str, str], ...] = ()
    """Old and new text, in the opening messages and the tools' descriptions."""
    addition: str = ""
    """At the end of the system prompt."""
    results: dict[int, str] = {}
    """The words of a tool result, by the place of its call among the trial's, from 1."""
    plain_failures: bool = False
    """Each step that does not plainly succeed is followed by where the work stands."""
    restored: dict[Member, str] = {}
    """Added to a member's handoff. Once the steps are taken, so is where the work stands."""
    debrief: Debrief | None = None
    """Asks for the agent's own account, once the trial's replies have been played."""

    def applied_to(self, opening: Opening) -> Opening:
        if not (self.system_prompt or self.replacements or self.addition):
            return opening
        system, *others = opening.messages
        prompt = self._replaced(self.system_prompt or system.content)
        messages = [replace(system, content="\n\n".join(filter(None, [prompt, self.addition])))]
        # A tool message is JSON, which new text could break.
        messages += [
            m if m.answers else replace(m, content=self._replaced(m.content)) for m in others
        ]
        tools = (replace(t, description=self._replaced(t.description)) for t in opening.tools)
        return Opening(tuple(messages), tuple(tools))

    def _replaced(self, text: str) -> str:
        for old, new in self.replacements:
            text = text.replace(old, new)
        return text


UNAMENDED = Amendments()
