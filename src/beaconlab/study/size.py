"""The limits on a study's size. They refuse a slip of the keyboard before it fills the memory."""

from beaconlab.files.schema import Mistake

MOST_WORLDS = 100_000
MOST_REPETITIONS = 1_000
MOST_WORDINGS = 100
MOST_CONDITIONS = 2_000
MOST_TRIALS = 10_000_000  # For each model.


def check_trials(worlds: int, conditions: int, repetitions: int) -> None:
    if (trials := worlds * conditions * repetitions) > MOST_TRIALS:
        raise Mistake(
            f"{worlds:,} worlds, {conditions:,} conditions and {repetitions:,} repetitions make "
            f"{trials:,} trials; the limit is {MOST_TRIALS:,}. Use fewer.",
            "repetitions",
        )


def require_at_most(things: str, count: int, most: int, *location: str) -> None:
    if count > most:
        raise Mistake(f"There are {count:,} {things}; the limit is {most:,}. Use fewer.", *location)
