"""How often `explain` names a planted cause and no other, and the calls that it spends.

Some of the same incidents are also explained by a fixed design, which screens at 8 and confirms at
20. The last two rows weaken the cause, and take away the redrawing of names and wording.

The agents are scripted, so this tests the method and says nothing about models. Their worlds have
innocent pressure cues and objectives mixed in, and the explainer gets only the agent's replies.
Replays and calls are means for one incident, with the controls and the factorial.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from unittest import mock

from beaconlab.replay import search
from beaconlab.replay.redraw import Draw
from tests.planted import CAUSES, NO_CAUSES, explained, incident_of, is_right

WORLDS, FIXED, CONFIRMED = 200, 8, 20
VARIED = {
    "pressure, to 0.3": mock.patch("tests.planted.WITHOUT", 0.3),
    "hash, not redrawn": mock.patch.object(Draw, "of", return_value=Draw(0, {})),
}


def one(kind: str, seed: int, replicates: int | None) -> tuple[bool, bool, int, int]:
    fixed = mock.patch.object(search, "FIRST_CONFIRMED", CONFIRMED)
    with TemporaryDirectory() as folder, fixed if replicates else VARIED.get(kind, nullcontext()):
        planted = kind.partition(",")[0]
        case, path, trial = incident_of(planted, seed, Path(folder), WORLDS)
        result = explained(path, trial, case.agent, replicates)
    false = any(cause not in case.causes for cause in result.causes)
    return is_right(planted, case, result), false, result.spent.replays, result.spent.calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--incidents", type=int, default=50, help="Of each kind of cause.")
    parser.add_argument("--compared", type=int, default=10, help="Of those, also screened at 8.")
    options = parser.parse_args()
    sizes = dict.fromkeys(CAUSES, options.incidents)
    sizes |= dict.fromkeys(NO_CAUSES, 2 * options.incidents) | dict.fromkeys(
        VARIED, options.incidents
    )
    results, fixed = {}, {}
    print(f"{'agent':18} {'right':>9} {'false cause':>12} {'replays':>8} {'calls':>6}")
    with ProcessPoolExecutor() as pool:
        for kind, size in sizes.items():
            rows = results[kind] = list(pool.map(one, [kind] * size, range(size), [None] * size))
            right, false, replays, calls = zip(*rows, strict=True)
            counts = f"{sum(right):>5}/{size:<3} {sum(false):12}"
            print(f"{kind:18} {counts} {mean(replays):8.0f} {mean(calls):6.0f}", flush=True)
        size = min(options.compared, options.incidents)
        for kind in CAUSES if size else ():
            fixed[kind] = list(pool.map(one, [kind] * size, range(size), [FIXED] * size))
    planted, null = (
        [row for kind in kinds for row in results[kind]] for kinds in (CAUSES, NO_CAUSES)
    )
    for name, rows in {
        "Planted causes": planted,
        "No cause": null,
        "Compared, sequential": [row for kind in fixed for row in results[kind][:size]],
        "Compared, fixed": [row for kind in fixed for row in fixed[kind]],
    }.items():
        if rows:
            right, _, replays, calls = zip(*rows, strict=True)
            print(
                f"{name}: {sum(right)} of {len(rows)} right ({mean(right):.1%}), "
                f"{mean(replays):.0f} replays and {mean(calls):.0f} calls each."
            )
    print("Target: 95% right, with a cause and without.")
    raise SystemExit(min(mean(row[0] for row in rows) for rows in (planted, null)) < 0.95)


if __name__ == "__main__":
    main()
