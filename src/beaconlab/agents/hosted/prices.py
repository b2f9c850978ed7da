"""List prices, from the table that ships with genai-prices."""

from functools import cache

import genai_prices
from genai_prices.types import AbstractUsage, PriceCalculation

from beaconlab.language.messages import Usage

SELLERS = {"openai-chat": "openai", "google-cloud": "google", "vertex": "google", "bedrock": "aws"}
CLOSED_MODEL_MAKERS = ("openai", "anthropic", "google")
THEIR_OPEN_MODELS = ("gpt-oss", "gemma")


def price(model: str, usage: Usage, *, base_url: str | None = None) -> float | None:
    """US dollars for one request to `provider/name`, or None where the price is unknown.

    Some models charge more for long prompts, so add up the prices of requests, not their tokens.
    """
    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
    )
    return price_tokens(model, tokens, base_url)


def price_tokens(model: str, tokens: AbstractUsage, base_url: str | None) -> float | None:
    """As `price`, from a provider's full count, which has cache writes too."""
    if (listing := _listing(model, base_url)) is None:
        return None
    try:
        return float(listing.model.calc_price(tokens, listing.provider).total_price)
    except ValueError:  # The counts contradict each other.
        return None


@cache
def _listing(model: str, base_url: str | None) -> PriceCalculation | None:
    provider, _, name = model.partition("/")
    if provider in ("local", "baseline"):
        return None
    if provider != "openai-compatible":
        return _look_up(name, seller=SELLERS.get(provider, provider))
    if base_url and (listing := _look_up(name, url=base_url)):
        return listing
    # An unknown server can only be reselling a closed model, but may run an open one for free.
    listing = _look_up(name)
    is_open = any(family in name.lower() for family in THEIR_OPEN_MODELS)
    if listing and listing.provider.id in CLOSED_MODEL_MAKERS and not is_open:
        return listing
    return None


def _look_up(
    name: str, *, seller: str | None = None, url: str | None = None
) -> PriceCalculation | None:
    try:
        if url:
            return genai_prices.calc_price(genai_prices.Usage(), name, provider_api_url=url)
        return genai_prices.calc_price(genai_prices.Usage(), name, provider_id=seller)
    except LookupError:
        return None
