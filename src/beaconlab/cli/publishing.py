"""`beacon freeze` and `beacon release`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from beaconlab.cli.flag_groups import StudyFlags, WorldFlags, with_flag_groups
from beaconlab.cli.flags import AllowCode, Json, Members, Models, StudyName
from beaconlab.cli.output import print_result
from beaconlab.errors import InputError
from beaconlab.text import file_stem

restricted_flag = partial(Option, rich_help_panel="The restricted set")


@with_flag_groups
def freeze(
    study: StudyName,
    *,
    model: Models = None,
    member: Members = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The lock. By default NAME.lock.json.")
    ] = None,
    size: StudyFlags,
    as_json: Json = False,
    allow_code: AllowCode = False,
    reviewed: Annotated[
        Path | None,
        Option(metavar="RUN", help="A run whose worlds must have passed `beacon review --worlds`."),
    ] = None,
) -> None:
    """Lock a study's worlds, prompts, models, budgets and primary tests before you run it."""
    from beaconlab.publishing.lock import lock_of
    from beaconlab.publishing.primary import unanswerable
    from beaconlab.review.status import require_passed_review
    from beaconlab.running.budget import require_prices
    from beaconlab.storage.reader import open_run
    from beaconlab.study.models import models_of

    design = size.design(study, allow_code)
    models = models_of(design, model or [], member or [], None)
    if size.max_cost is not None:
        require_prices(models, "the study file")  # A cost cap needs every model's price.
    if problem := next(unanswerable(design, [each.id for each in models]), None):
        raise InputError(problem)
    lock = lock_of(design, models, size.limit, size.max_cost)
    if reviewed:
        with open_run(reviewed) as run:
            lock = lock.model_copy(update={"reviewed": require_passed_review(run, design)})
    path = out or Path(f"{file_stem(lock.design['study'])}.lock.json")
    if path.exists():
        raise InputError(
            f"{path} already exists, and a lock is never replaced. Choose another --out."
        )
    lock.write(path)
    record = {"file": str(path), "lock": lock.id, "trials": lock.trials, **lock.size}
    lines = [
        f"Wrote {path}. Publish it, or its id, before you collect:",
        f"  {lock.id}",
        f"Then give `beacon run` the same study and options, and --lock {path}",
    ]
    print_result(as_json, record, lines)


@with_flag_groups
def release(
    study: StudyName,
    out: Annotated[Path, Option(metavar="DIR", help="Where public/ and restricted/ go.")],
    chosen: WorldFlags,
    as_json: Json = False,
    secret_env: Annotated[
        str | None, restricted_flag(metavar="NAME", help="A variable with a secret seed.")
    ] = None,
    secret_file: Annotated[
        Path | None, restricted_flag(metavar="FILE", help="A file with a secret seed.")
    ] = None,
    restricted: Annotated[
        list[Path] | None,
        restricted_flag(
            metavar="PATH", help="A private scenario file, or a folder of them. Repeat it for more."
        ),
    ] = None,
) -> None:
    """Write a study's worlds for publication, with a datasheet, a canary and a restricted set."""
    from beaconlab.finite.study.release import private_worlds, secret_worlds, write_release

    secret = _secret(secret_env, secret_file)
    design = chosen.finite_design(study, "release")
    hidden = [] if secret is None else secret_worlds(design, secret)
    result = write_release(design, [*hidden, *private_worlds(restricted or [])], out)
    lines = [f"Wrote {result.public_worlds:,} worlds to {out / 'public'}.", f"  {result.canary}"]
    if result.commitment:
        lines += [
            f"Wrote {result.restricted_worlds:,} worlds to {out / 'restricted'}. Keep it private.",
            f"  Commitment: {result.commitment}",
        ]
    print_result(as_json, result._asdict(), lines)


def _secret(variable: str | None, file: Path | None) -> str | None:
    """Read the secret. Errors quote neither option, in case its value is the secret itself."""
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
