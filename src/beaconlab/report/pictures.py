"""Draws again the images that a trial's agent was given, from the text that the run stores."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from beaconlab.core.pictures import Picture


class ShownPicture(NamedTuple):
    title: str
    url: str  # A PNG, as a data URL.


def pictures_in(openings: Sequence[Mapping[str, Any]]) -> list[ShownPicture]:
    images = (i for each in openings for m in each["messages"] for i in m.get("images", ()))
    pictures = (Picture(each["look"], each["title"], tuple(each["lines"])) for each in images)
    return [ShownPicture(each.title, each.url()) for each in dict.fromkeys(pictures)]
