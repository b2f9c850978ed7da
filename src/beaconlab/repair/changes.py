"""The changes to a system prompt that a repair tries: the user's, or those of `beacon explain`."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff

from beaconlab.core.amendments import Amendments
from beaconlab.errors import InputError
from beaconlab.replay import fix
from beaconlab.replay.incident import Incident
from beaconlab.replay.setup import CLARIFY, Setup
from beaconlab.replay.support import interventions_for
from beaconlab.storage.reader import RunReader


def prompt_of(setup: Setup) -> str:
    return setup.openings[0].messages[0].content


@dataclass(frozen=True)
class Change:
    """It leaves the request alone, since nobody can ship a change to what customers ask."""

    name: str
    addition: str = ""
    replacement: tuple[str, str] | None = None

    def applied_to(self, setup: Setup) -> Setup | None:
        """None if the case's prompt lacks the text to replace."""
        if not self.replacement:
            return setup._replace(amendments=Amendments(addition=self.addition))
        if setup.condition.members():
            raise InputError("Each member of a team has its own system prompt. Use --append.")
        if (old := self.replacement[0]) not in (prompt := prompt_of(setup)):
            return None
        if not (changed := prompt.replace(old, self.replacement[1])).strip():
            raise InputError(f"{self.name.capitalize()} leaves no prompt. Keep some of it.")
        return setup._replace(amendments=Amendments(system_prompt=changed))

    def diff(self, setup: Setup) -> str:
        changed = self.applied_to(setup)
        if not changed or prompt_of(changed) == prompt_of(setup):
            raise InputError(
                f"{self.name.capitalize()} leaves the system prompt as it is. "
                "`beacon show RUN TRIAL --prompt` has its exact text."
            )
        texts = (prompt_of(each).splitlines() for each in (setup, changed))
        old, new = texts
        return "\n".join(unified_diff(old, new, "prompt", "repaired prompt", n=1, lineterm=""))


def proposed(run: RunReader, incident: Incident) -> list[Change]:
    """The changes that replays of this trial have confirmed, or else a reminder of the rule."""
    confirmed, found = set[str](), list[Change | None]()
    for stored in (e for e in run.explanations().values() if incident.id in e["incidents"]):
        for each in stored["interventions"]:
            confirmed.update(each["changes"] if each["verdict"] == "cause" else ())
            if each["name"] == fix.NAME and each["verdict"] == "prevents":
                amendments = run.get(each["replays"][0]).trial.amendments
                name = f"replayed change {len(found) + 1}"
                found.append(
                    _between(name, incident, incident.setup._replace(amendments=amendments))
                )
    tried = dict(_of_the_prompt(incident))
    found += (change for name, change in tried.items() if name in confirmed)
    if not (changes := list(filter(None, found if any(found) else [tried.get(CLARIFY)]))):
        raise InputError(
            f"`beacon explain` has no change to the prompt to propose for {incident.id}. "
            "Give your own, with --append, --replace or --system-prompt."
        )
    return changes


def _of_the_prompt(incident: Incident) -> Iterator[tuple[str, Change | None]]:
    # Other sorts of change, such as restating a record, are true of one case only.
    for each in (each for each in interventions_for(incident) if each.kind == "policy"):
        yield each.name, _between(each.name, incident, each.apply(incident.setup))


def _between(name: str, incident: Incident, changed: Setup) -> Change | None:
    """The change that gives this setup, if it differs only in its system prompt."""
    rests = [(o[0].messages[1:], o[0].tools) for o in (incident.setup.openings, changed.openings)]
    old, new = prompt_of(incident.setup), prompt_of(changed)
    if rests[0] != rests[1] or old == new:
        return None
    if new.startswith(old):
        return Change(name, addition=new.removeprefix(old).strip())
    pairs = changed.amendments.replacements
    return Change(name, replacement=pairs[0] if len(pairs) == 1 else (old, new))
