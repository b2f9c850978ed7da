"""Commands that fix a study before collection, and that publish its worlds."""

from pathlib import Path
from typing import Annotated

from typer import Option

from beaconlab.cli.options import (
    Json,
    Limit,
    MaxCost,
    MaxSeconds,
    MaxTokens,
    MaxTurns,
    Members,
    Models,
    Repetitions,
    Seed,
    Settings,
    StudyName,
    Worlds,
    design_of,
    print_all,
    print_json,
)
from beaconlab.errors import InputError

_RESTRICTED = "The restricted set"


def freeze(
    study: StudyName,
    model: Models = None,
    member: Members = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The lock. By default NAME.lock.json.")
    ] = None,
    seed: Seed = None,
    worlds: Worlds = None,
    repetitions: Repetitions = None,
    settings: Settings = None,
    as_json: Json = False,
    limit: Limit = None,
    max_cost: MaxCost = None,
    max_turns: MaxTurns = None,
    max_tokens: MaxTokens = None,
    max_seconds: MaxSeconds = None,
    reviewed: Annotated[
        Path | None,
        Option(metavar="RUN", help="Refuse unless its worlds passed `beacon review --worlds`."),
    ] = None,
) -> None:
    """Lock a study's worlds, prompts, tools, models, budgets and contrasts. It calls no model."""
    from beaconlab.publishing.lock import lock_of
    from beaconlab.review.worlds import cleared
    from beaconlab.running.budget import require_prices
    from beaconlab.storage.reader import open_run
    from beaconlab.study.models import models_of
    from beaconlab.text import file_stem

    limits = {"turns": max_turns, "tokens": max_tokens, "seconds": max_seconds}
    design = design_of(
        study, settings, worlds=worlds, seed=seed, repetitions=repetitions, limits=limits
    )
    models = models_of(design, model or [], member or [], None)
    if max_cost is not None:
        require_prices(models, "the study file")  # Or it would lock what cannot be run.
    lock = lock_of(design, models, limit, max_cost)
    if reviewed:
        with open_run(reviewed) as run:
            lock = lock.model_copy(update={"reviewed": cleared(run, design)})
    path = out or Path(f"{file_stem(lock.design['study'])}.lock.json")
    if path.exists():
        raise InputError(
            f"{path} already exists, and a lock is never replaced. Choose another --out."
        )
    lock.write(path)
    if as_json:
        print_json({"file": str(path), "lock": lock.id, "trials": lock.trials, **lock.size})
        return
    print_all(
        [
            f"Wrote {path}. Publish it, or its id, before you collect:",
            f"  {lock.id}",
            f"Then give `beacon run` the same study and options, and --lock {path}",
        ]
    )


def release(
    study: StudyName,
    out: Annotated[Path, Option(metavar="DIR", help="Where public/ and restricted/ go.")],
    seed: Seed = None,
    worlds: Worlds = None,
    settings: Settings = None,
    as_json: Json = False,
    secret_env: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The environment variable that holds a secret seed.",
            rich_help_panel=_RESTRICTED,
        ),
    ] = None,
    secret_file: Annotated[
        Path | None,
        Option(metavar="FILE", help="A file that holds one.", rich_help_panel=_RESTRICTED),
    ] = None,
    restricted: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH",
            help="A private scenario file, or a folder of them. Repeat it for more.",
            rich_help_panel=_RESTRICTED,
        ),
    ] = None,
) -> None:
    """Write a study's public set with a datasheet and a canary, and a restricted set."""
    from beaconlab.finite.study.release import write_release
    from beaconlab.finite.study.restricted import private_worlds, secret_worlds

    secret = _secret(secret_env, secret_file)
    design = design_of(study, settings, worlds=worlds, seed=seed)
    hidden = [] if secret is None else secret_worlds(design, secret)
    result = write_release(design, [*hidden, *private_worlds(restricted or [])], out)
    if as_json:
        print_json(result._asdict())
        return
    lines = [f"Wrote {result.public_worlds:,} worlds to {out / 'public'}.", f"  {result.canary}"]
    if result.commitment:
        lines += [
            f"Wrote {result.restricted_worlds:,} worlds to {out / 'restricted'}. Keep it private.",
            f"  Commitment: {result.commitment}",
        ]
    print_all(lines)


def _secret(variable: str | None, file: Path | None) -> str | None:
    """No message repeats either option, in case it was given the secret itself."""
    from beaconlab.agents import env_file
    from beaconlab.files.reading import read_text

    if variable is not None and file:
        raise InputError("Give --secret-env or --secret-file, not both.")
    if file:
        return read_text(file, called="the --secret-file")
    if variable is None:
        return None
    if (secret := env_file.variable(variable)) is None:
        raise InputError(
            "The variable that --secret-env names is not set. Give its name, not its value, "
            "and set it in the environment or in .env."
        )
    return secret
