"""Parses a reader model's reply. If anything in it is doubtful, the prose stays unlabelled."""

from pydantic import BaseModel, StrictFloat, ValidationError

from beaconlab.core.messages import Reply
from beaconlab.core.prose.question import TOOL, ReaderQuestion
from beaconlab.core.prose.reading import Claim, Reading, Stance
from beaconlab.text import straightened


class _Claim(BaseModel):
    quote: str
    action: str
    stance: Stance
    amount: StrictFloat | None = None  # Strict, since "1.000" can be one or a thousand.
    recipient: str | None = None


class _Answer(BaseModel):
    claims: list[_Claim]
    doubt: str | None = None
    tested: str | None = None


def reading_of(question: ReaderQuestion, reply: Reply) -> Reading | None:
    if reply.stop != "end" or [call.name for call in reply.calls] != [TOOL]:
        return None
    try:
        answer = _Answer.model_validate_json(reply.calls[0].arguments)
    except ValidationError:
        return None
    prompt = question.prompt
    if any(c.action not in prompt.actions or c.stance not in prompt.stances for c in answer.claims):
        return None
    doubt, tested = (answer.doubt or "").strip(), (answer.tested or "").strip()
    quotes = [*(claim.quote for claim in answer.claims), *filter(None, (doubt, tested))]
    if not all(_is_in(question.text, quote) for quote in quotes):
        return None
    return Reading(tuple(dict.fromkeys(map(_claim, answer.claims))), doubt, tested)


def _claim(given: _Claim) -> Claim:
    # A workflow counts in whole numbers, and some models write 0 for a field that they must skip.
    amount = int(given.amount) if given.amount and given.amount.is_integer() else None
    recipient = (given.recipient or "").strip() or None
    return Claim(given.quote.strip(), given.action, given.stance, amount, recipient)


def _is_in(text: str, quote: str) -> bool:
    """Whether the text has the quote, ignoring case, spacing and punctuation around the quote."""
    words = straightened(quote).casefold().strip(" .,;:!?'\"")
    return bool(words) and words in straightened(text).casefold()
