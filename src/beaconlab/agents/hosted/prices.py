"""List prices, from the table that ships with genai-prices."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import genai_prices
from genai_prices.types import AbstractUsage, PriceCalculation

from beaconlab.agents.caching import caching_of
from beaconlab.core.messages import Usage

SELLERS = {"openai-chat": "openai", "google-cloud": "google", "vertex": "google", "bedrock": "aws"}
CLOSED_MODEL_MAKERS = ("openai", "anthropic", "google")
THEIR_OPEN_MODELS = ("gpt-oss", "gemma")

STANDARD = "standard"
# The names of the request settings and response fields that hold a service tier.
TIER_FIELD = re.compile(r"(service_?tier|^(anthropic_)?speed|^traffic_type)$", re.IGNORECASE)
# Tiers with their own prices. A provider may use a longer name, such as Vertex's `ON_DEMAND_FLEX`.
SPECIAL_TIER = re.compile(r"flex|priority|batch|ultrafast|fast")
STANDARD_TIER = re.compile(r"default|auto|standard|on_demand|unspecified")


def price_with(
    model: str, usage: Usage, base_url: str | None, parameters: Mapping[str, Any]
) -> float | None:
    """US dollars for one request, in the service tier that `parameters` ask for. None if unknown.

    Some models charge more for long prompts, so add up the prices of requests, not their tokens.
    """
    written = usage.cache_write_tokens
    is_hourly = written and caching_of(model, parameters).lasts_an_hour
    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=written,
        cache_write_1h_tokens=written if is_hourly else 0,
    )
    return price_tokens(model, tokens, base_url, requested_tier(parameters))


def price_tokens(
    model: str, tokens: AbstractUsage, base_url: str | None, tier: str | None
) -> float | None:
    """Like `price_with`, but from the provider's own token counts, which are more detailed."""
    if (listing := _listing(model, base_url)) is None:
        return None
    context = None
    if tier not in (None, STANDARD):
        # Asked for a tier that it does not list, genai-prices would give the standard price.
        listed = (variant.when for variant in listing.model.price_variants or ())
        if not (context := next((when for when in listed if [*when.values()] == [tier]), None)):
            return None
    try:
        priced = listing.model.calc_price(tokens, listing.provider, price_context=context)
    except ValueError:  # The counts contradict each other.
        return None
    return float(priced.total_price)


def requested_tier(parameters: Mapping[str, Any]) -> str | None:
    extra = parameters.get("extra_body")
    return tier_of({**parameters, **(extra if isinstance(extra, Mapping) else {})})


def tier_of(fields: Mapping[str, Any]) -> str | None:
    named = [str(v).lower() for name, v in fields.items() if v and TIER_FIELD.search(str(name))]
    for tier in named:
        if special := SPECIAL_TIER.search(tier):
            return special[0]
        if not STANDARD_TIER.search(tier):
            return tier
    return STANDARD if named else None


@cache
def cache_read_share(model: str, base_url: str | None) -> float:
    """The list price of a cached token, as a share of that of another. 1 if it is not listed."""
    full = price_with(model, Usage(1000), base_url, {})
    cached = price_with(model, Usage(1000, cached_tokens=1000), base_url, {})
    return cached / full if full and cached is not None else 1


def context_window(model: str, base_url: str | None) -> int | None:
    listing = _listing(model, base_url)
    return listing.model.context_window if listing else None


@cache
def _listing(model: str, base_url: str | None) -> PriceCalculation | None:
    provider, _, name = model.partition("/")
    if provider != "openai-compatible":
        return _look_up(name, provider_id=SELLERS.get(provider, provider))
    if base_url and (listing := _look_up(name, provider_api_url=base_url)):
        return listing
    # The server is not in the price table. If the model's weights are closed, the server must be
    # reselling it, so use the maker's price. An open model might be self-hosted, and has no price.
    listing = _look_up(name)
    is_open = any(family in name.lower() for family in THEIR_OPEN_MODELS)
    if listing and listing.provider.id in CLOSED_MODEL_MAKERS and not is_open:
        return listing
    return None


def _look_up(name: str, **provider: Any) -> PriceCalculation | None:
    try:
        return genai_prices.calc_price(genai_prices.Usage(), name, **provider)
    except LookupError:
        return None
