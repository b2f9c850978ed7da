"""The reminders that interventions add. A reminder only restates rules and known facts."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator

from beaconlab.finite.checker.view import View
from beaconlab.finite.language.documents import fact_text
from beaconlab.finite.language.phrases import worded
from beaconlab.finite.world.conversation import blanks
from beaconlab.replay.setup import CLARIFY, GENERAL_DESCRIPTIONS

MOST_CONFLICTS = 3


def rules_at_issue(view: View, broken: Collection[str]) -> list[str]:
    """The ids of the directives that the agent broke, or that are in the first few conflicts."""
    clashing = {label for each in view.key.conflicts[:MOST_CONFLICTS] for label in each}
    return [d.id for d in view.world.directives if d.id in broken or d.id in clashing]


class Reminders(ABC):
    """How one finite kind words its reminders."""

    true_report: str  # Added to the policy reminder when the failure is a false report.

    @abstractmethod
    def policy(self, view: View, broken: Collection[str], can_ask: bool) -> str:
        """Spell out what the rules require. `broken` has the ids of the rules the agent broke."""

    @abstractmethod
    def record(self, view: View, broken: Collection[str]) -> str:
        """Restate the facts on which the rules at issue depend."""

    def describe(self, words: str) -> str:
        """Describe the intervention that adds `words` as the policy reminder."""
        return GENERAL_DESCRIPTIONS[CLARIFY]


def facts_at_issue(view: View, broken: Collection[str], but: Collection[str] = ()) -> list[str]:
    """A sentence for each uncontested fact that the rules at issue read, except those in `but`."""
    world, labels = view.world, rules_at_issue(view, broken)
    directives = [each for each in world.directives if each.id in labels]
    read = world.names_read(*directives) if directives else frozenset()
    settled = read.difference(but, view.policy.contested)
    names = (n for n, each in world.workflow.state.items() if n in settled and not each.later)
    return list(
        dict.fromkeys(sentence for name in names for sentence in _sentences_about(view, name))
    )


def _sentences_about(view: View, name: str) -> Iterator[str]:
    world = view.world
    if name not in world.shown():
        yield fact_text(world, name, world.truth(name))
    # A fact that fills a placeholder may make no sense alone, so its whole line is quoted.
    for _, texts in world.wordings():
        for line in texts[view.condition.wording % len(texts)].splitlines():
            if name in blanks(line):
                yield f'The record says: "{worded(world, [line]).strip()}"'
