"""Runs Beacon's studies as Inspect tasks, and imports and exports Inspect logs."""

from beaconlab.errors import missing_extra

try:
    import inspect_ai  # noqa: F401
except ModuleNotFoundError as error:
    raise missing_extra("This", "inspect", error) from error
