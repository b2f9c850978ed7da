"""Loads the rules whose questions a reader is to answer."""

from pathlib import Path

from beaconlab.loading import load_code
from beaconlab.logs.gate import require_same_rules
from beaconlab.rules.policy import Rules, RulesLoader
from beaconlab.storage.reader import peek_run


def rules_for_reading(path: Path, rules: Rules | None, allow_code: bool) -> object:
    """Load the run's Python rules or scenario, if allowed. They stay while the result is held.

    Claims can be checked without them. Only their own questions then stay unanswered.
    """
    if rules is None and not allow_code:
        return None
    code = RulesLoader(rules, allow_code)
    with peek_run(path) as run:
        if "scenario" not in (run.manifest.get("policy") or {}):
            require_same_rules(run, code)
        return load_code(run.manifest, code)
