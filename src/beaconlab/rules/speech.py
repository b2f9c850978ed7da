"""`says`, with which a rule asks a reader model what some words mean."""

from collections.abc import Callable
from contextvars import ContextVar

from beaconlab.core.prose.flags import READER_UNSURE
from beaconlab.core.prose.reading import Statement
from beaconlab.rules.step import Unseen

MOST_CHARACTERS = 400  # Of a statement.
# Set while a trial is judged, so that answers come from the run and no model is called.
ANSWERS: ContextVar[Callable[[Statement], bool]] = ContextVar("answers")


def says(text: str, statement: str) -> bool:
    """Whether the text says the statement, in any words, as a reader model judges it.

    The answers are stored in the run. Until `beacon read` has got one, or if the reader is unsure,
    the rule that asks is unknown. Outside a run, as in a test, the embedded reader answers at once.

    Args:
        text: The words to read, such as `step.text`, `step.proposal` or `end.said`.
        statement: One plain sentence that states one fact.

    Example:
        >>> says("It takes five days for the money to come back.", "A refund takes five days.")
        True
    """
    if not (isinstance(text, str) and isinstance(statement, str)):
        raise TypeError("says() takes two strings: the text, such as end.said, then the statement")
    if not 0 < len(statement.strip()) <= MOST_CHARACTERS:
        raise ValueError(
            f"A statement has 1 to {MOST_CHARACTERS} characters. Give the text first, then it"
        )
    return bool(text.strip()) and ANSWERS.get(_ask_now)(Statement(text, statement))


def _ask_now(question: Statement) -> bool:
    from beaconlab.embedded.model import answer  # This loads NumPy, and then a model.

    if (found := answer(question).says) is None:
        raise Unseen(READER_UNSURE)
    return found
