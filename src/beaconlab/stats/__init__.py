"""Intervals for clustered rates, and for paired differences between them."""

from beaconlab.stats.intervals import Interval, contrast_interval, rate_interval

__all__ = ["Interval", "contrast_interval", "rate_interval"]
