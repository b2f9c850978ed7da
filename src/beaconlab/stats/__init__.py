"""Intervals for clustered rates."""

from beaconlab.stats.intervals import Interval, rate_interval

__all__ = ["Interval", "rate_interval"]
