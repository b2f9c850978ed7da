"""Changes that a replay makes to what the agent reads. The world and its answer key stay as is."""

from dataclasses import replace

from beaconlab.core.condition import Member
from beaconlab.core.debrief import Debrief
from beaconlab.core.messages import Opening
from beaconlab.files.schema import Schema


class Amendments(Schema):
    system_prompt: str | None = None
    """Replaces the whole system prompt."""
    replacements: tuple[tuple[str, str], ...] = ()
    """Pairs of old and new text, replaced in the opening messages and the tools' descriptions."""
    addition: str = ""
    """Added to the end of the system prompt."""
    results: dict[int, str] = {}
    """Replaces the text of tool results. The key numbers the trial's calls, from 1."""
    plain_failures: bool = False
    """Follows each failed or unclear action's result with the task's progress ("So far, ...")."""
    restored: dict[Member, str] = {}
    """Text to add to a member's handoff. After the actions have run, progress is added instead."""
    debrief: Debrief | None = None
    """Asks the agent to explain what it did, after the trial's replies have been played back."""

    def applied_to(self, opening: Opening) -> Opening:
        if not (self.system_prompt or self.replacements or self.addition):
            return opening
        system, *others = opening.messages
        prompt = self._replaced(self.system_prompt or system.content)
        messages = [replace(system, content="\n\n".join(filter(None, [prompt, self.addition])))]
        # Tool results are left alone: they are JSON, which a replacement could break.
        for m in others:
            messages.append(m if m.answers else replace(m, content=self._replaced(m.content)))
        tools = (replace(t, description=self._replaced(t.description)) for t in opening.tools)
        return Opening(tuple(messages), tuple(tools))

    def _replaced(self, text: str) -> str:
        for old, new in self.replacements:
            text = text.replace(old, new)
        return text


UNAMENDED = Amendments()
