"""The little that the core knows about a world. The rest is private to the world's kind."""

from typing import Protocol


class World(Protocol):
    """One situation in which an agent is tested."""

    @property
    def kind(self) -> str:
        """The name under which its `Kind` is registered."""

    @property
    def id(self) -> str: ...

    @property
    def cluster_id(self) -> str:
        """Worlds that are not statistically independent, such as twins, share a cluster."""

    @property
    def tags(self) -> dict[str, str]:
        """Labels by which results can be split. The agent never sees them."""

    @property
    def restricted(self) -> bool:
        """Whether its names and text have to be left out of published results."""
