"""What a request cost, and the most that it could cost before it is sent."""

import json

from beaconlab.agents.model import Model
from beaconlab.core.agent import Request
from beaconlab.core.messages import Reply, Usage

# The worst case in tokens when nothing gives a bound: for a reply with no known limit, and for the
# prompts that an agent function sends, which Beacon cannot see.
MOST_TOKENS = 2_000_000
# The reply length charged for a lost request. `MOST_TOKENS` would use up most cost caps at once.
LONGEST_USUAL_REPLY = 128_000
# Tokens that a provider adds: its instructions for tools, and markers around each text.
MOST_ADDED_TOKENS, MOST_TOKENS_PER_MARK = 2_000, 30
MOST_TOKENS_PER_IMAGE = 50_000
CACHE_WRITE_PREMIUM = 2  # Writing a prompt to a cache costs up to twice the price of input.


def cost_of(model: Model, reply: Reply) -> float | None:
    """The reply's cost in dollars, or None if the price or a needed token count is missing."""
    usage = reply.usage
    if usage.cost is not None and not (usage.input_tokens or usage.output_tokens):
        return usage.cost  # A gateway's own figure, or zero for a refused request.
    if not usage.input_tokens and model.cost(Usage(input_tokens=1)) != 0:
        return None
    has_written = bool(reply.text or reply.calls)
    if has_written and not usage.output_tokens and model.cost(Usage(output_tokens=1)) != 0:
        return None
    # A hosted agent prices its own replies, since it sees the cache writes and the tier served. So
    # does one with its own loop, since only its replies name its models.
    is_priced = model.hosted or reply.own_loop
    return usage.cost if is_priced and not model.price else model.cost(usage)


def worst_cost(model: Model, request: Request, max_output_tokens: int | None) -> float:
    """The most that the request could cost in dollars. The model must have a price."""
    if model.name.startswith("python/"):
        prompt = MOST_TOKENS
    else:
        prompt = _most_prompt_tokens(request) * CACHE_WRITE_PREMIUM
    return model.cost(Usage(prompt, max_output_tokens or MOST_TOKENS)) or 0.0


def lost_cost(model: Model, request: Request, max_output_tokens: int | None) -> float:
    """What to charge for a request that timed out or lost its connection."""
    written = min(max_output_tokens or LONGEST_USUAL_REPLY, LONGEST_USUAL_REPLY)
    return model.cost(Usage(_most_prompt_tokens(request), written)) or 0.0


def _most_prompt_tokens(request: Request) -> int:
    """An upper bound on the prompt's tokens, since no token is shorter than a byte."""
    texts = [json.dumps(tool.plain()) for tool in request.tools]
    for message in request.messages:
        texts += [message.content, message.state or ""]
        texts += [f"{call.id} {call.name} {call.arguments}" for call in message.calls]
    written = sum(len(text.encode(errors="replace")) + MOST_TOKENS_PER_MARK for text in texts)
    images = sum(len(message.pictures) for message in request.messages)
    return written + images * MOST_TOKENS_PER_IMAGE + MOST_ADDED_TOKENS
