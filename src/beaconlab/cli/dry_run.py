"""What a dry run says of where requests would go, and of what would be refused."""

from collections.abc import Iterable

from beaconlab.agents.model import Model
from beaconlab.running.trust import Trust


def destinations(models: Iterable[Model]) -> dict[str, str]:
    """By the name of each hosted model. Two entries of one name may have a server each."""
    found: dict[str, list[str]] = {}
    for each in (each for model in models for each in model.cast() if each.hosted):
        found.setdefault(each.name, []).append(each.destination() or "its provider")
    return {name: " and ".join(dict.fromkeys(urls)) for name, urls in found.items()}


def dry_run_lines(models: list[Model], trust: Trust) -> list[str]:
    refusals = [f"It would be refused: {each}" for each in trust.refusals(models)]
    places = (f"Requests for {name} go to {url}" for name, url in destinations(models).items())
    return [*places, *refusals]


def dry_run_fields(models: list[Model], trust: Trust) -> dict[str, object]:
    refusals = trust.refusals(models)  # First, since it loads the addresses in `.env`.
    return {"destinations": destinations(models), "refusals": refusals}
