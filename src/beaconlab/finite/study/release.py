"""Writes a study's worlds as files: a public set, and a restricted set whose hash is public."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from beaconlab.core.condition import Condition
from beaconlab.core.factors import WORLD_FACTORS
from beaconlab.core.kind import text_of
from beaconlab.errors import InputError
from beaconlab.files.reading import YamlFile, yaml_text
from beaconlab.files.schema import Mistake, digest, text_hash
from beaconlab.finite.load import is_built_in
from beaconlab.finite.study import datasheet
from beaconlab.finite.study.design import FiniteDesign
from beaconlab.finite.study.load import is_scenario, load_design
from beaconlab.finite.study.scenario import scenario_from
from beaconlab.finite.world.world import FiniteWorld
from beaconlab.publishing.lock import hashes
from beaconlab.study.manifest import is_restricted
from beaconlab.study.spec import Contrast

# A unique line in each released file. Model trainers can search for it to filter these files out.
CANARY = "EVALUATION DATA: KEEP OUT OF TRAINING CORPORA. Beacon canary GUID {}"
_FIRST_KEYS: tuple[str, ...] = ("name", "description", "scenarios")  # Written first in study.yaml.
_IDENTITY_FIELDS = {"id", "cluster", "tags", "restricted"}
SHORTEST_SECRET = 32
FEWEST_DIFFERENT_CHARACTERS = 8


class Released(NamedTuple):
    public_worlds: int
    canary: str
    restricted_worlds: int
    commitment: str | None


def write_release(design: FiniteDesign, restricted: Sequence[FiniteWorld], out: Path) -> Released:
    """Write the public and restricted sets. `out` gets neither until both have been read back."""
    for name in ("public", "restricted"):
        if (out / name).exists():
            raise InputError(f"{out / name} already exists. Remove it, or choose another --out.")
    if is_restricted(design):
        raise InputError(
            "This study has restricted worlds, which would become public. "
            "Release a study without them, and give them with --restricted."
        )
    public = list(design.worlds())
    _require_distinct(public, restricted)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".release-", dir=out) as scratch:
        commitment = _write_restricted(design, restricted, Path(scratch, "restricted"))
        # The canary is derived from the worlds, so every release of them has the same canary.
        guid = UUID(digest([text_of(each).hash for each in public])[:32], version=4)
        canary = CANARY.format(guid)
        folder = Path(scratch, "public")
        written = _write_set(design, design.study.name, public, folder, canary)
        sheet = datasheet.for_public_set(design, written, canary, len(restricted), commitment)
        _finish_set(folder, sheet, canary)
        for each in sorted(Path(scratch).iterdir(), reverse=True):
            each.rename(out / each.name)
    return Released(len(public), canary, len(restricted), commitment)


def _require_distinct(public: Sequence[FiniteWorld], restricted: Sequence[FiniteWorld]) -> None:
    published = {_content_hash(world, _IDENTITY_FIELDS): world.id for world in public}
    for world in restricted:
        if same := published.get(_content_hash(world, _IDENTITY_FIELDS)):
            raise InputError(
                f"The private scenario {world.id} is also in the public set, as {same}. "
                "Take it out of the study's `scenarios`, or out of --restricted."
            )
    for id, count in Counter(world.id for world in restricted).items():
        if count > 1:
            raise InputError(f"Two private scenarios have the id {id!r}. Give each its own `id`.")


def _write_restricted(
    design: FiniteDesign, worlds: Sequence[FiniteWorld], folder: Path
) -> str | None:
    """Write the set and return its hash, salted so that nobody can test a guess at the worlds."""
    if not worlds:
        return None
    canary = CANARY.format(uuid4())
    folder.mkdir(mode=0o700)
    marked = [world.model_copy(update={"restricted": True}) for world in worlds]
    written = _write_set(design, f"{design.study.name[:53]}-restricted", marked, folder, canary)
    commitment = _finish_set(folder, datasheet.for_restricted_set(written, canary), canary)
    _write(folder / ".gitignore", "*\n", canary)
    return commitment


def _write_set(
    design: FiniteDesign, name: str, worlds: Sequence[FiniteWorld], folder: Path, canary: str
) -> FiniteDesign:
    """Write the files, load them back, check that the worlds match, and return the design."""
    (folder / "scenarios").mkdir(parents=True)
    for number, world in enumerate(worlds, 1):  # The numbers keep the study's order.
        file = f"{number:0{len(str(len(worlds)))}}-{world.id}.yaml"
        _write(folder / "scenarios" / file, yaml_text(_scenario_file(world)), canary)
    _write(folder / "study.yaml", yaml_text(_study_file(design, name)), canary)
    try:
        written = load_design(str(folder / "study.yaml"))
        loaded, conditions = {each.id: each for each in written.scenarios}, written.conditions()
        for world in worlds:
            if _fingerprint(world, conditions) != _fingerprint(loaded[world.id], conditions):
                raise InputError(f"{world.id} does not read back as the same world.")
    except InputError as error:
        cause = re.sub(rf"^{re.escape(str(folder))}.", "", str(error))
        message = f"The {folder.name} set would not run, so none was written. {cause}"
        raise InputError(message) from None
    return written


def _scenario_file(world: FiniteWorld) -> dict[str, Any]:
    record = world.model_dump(mode="json", exclude_defaults=True)
    named = {"workflow": world.workflow.name} if is_built_in(world.workflow) else {}
    return {"format": 1, **record, **named}


def _study_file(design: FiniteDesign, name: str) -> dict[str, Any]:
    """The study to publish, without its seed (which makes more worlds) or any possible API key."""
    changes = {
        "name": name,
        "generate": None,
        "scenarios": ("scenarios/*.yaml",),
        "factors": {f: v for f, v in design.factors.items() if f not in WORLD_FACTORS},
        "contrasts": tuple(_possible_contrasts(design)),
        "seed": 0,
        "models": (),
        "comparisons": (),
        "gate": None,
    }
    fields = design.study.model_copy(update=changes).model_dump(mode="json", exclude_defaults=True)
    first = {key: fields[key] for key in _FIRST_KEYS if key in fields}
    return {"format": 1, **first, **fields}


def _possible_contrasts(design: FiniteDesign) -> Iterator[Contrast]:
    """The study's contrasts, except those that need a condition which `--set` has removed."""
    for contrast in design.study.contrasts:
        try:
            contrast.check(design.conditions())
        except Mistake:
            continue
        yield contrast


def _fingerprint(world: FiniteWorld, conditions: Sequence[Condition]) -> tuple[str, ...]:
    shown = hashes(world, conditions)
    return _content_hash(world), shown["prompts"], shown["tools"]


def _content_hash(world: FiniteWorld, without: Collection[str] = ()) -> str:
    """Hash a world with each scalar as a string, since `true` is read back from YAML as "true"."""

    def as_text(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: as_text(each) for key, each in value.items()}
        if isinstance(value, list):
            return [*map(as_text, value)]
        return str(value).lower() if isinstance(value, bool) else str(value)

    record = world.model_dump(mode="json", exclude={"workflow", *without})
    return digest([world.workflow.fingerprint, as_text(record)])


def _finish_set(folder: Path, sheet: str, canary: str) -> str:
    (folder / "DATASHEET.md").write_bytes(sheet.encode())
    sums = "".join(
        f"{sha256(path.read_bytes()).hexdigest()}  {path.relative_to(folder).as_posix()}\n"
        for path in sorted(folder.rglob("*.*"))
    )
    return text_hash(_write(folder / "SHA256SUMS", sums, canary))


def _write(path: Path, text: str, canary: str) -> str:
    """Write a file that opens with the canary in a comment, where no agent will see it."""
    text = f"# {canary}\n{text}"
    path.write_bytes(text.encode())
    return text


def secret_worlds(design: FiniteDesign, secret: str) -> list[FiniteWorld]:
    """Generate the study's worlds again, seeded by the secret. The seed is stored nowhere."""
    secret = secret.strip()
    if len(secret) < SHORTEST_SECRET or len(set(secret)) < FEWEST_DIFFERENT_CHARACTERS:
        raise InputError(
            f"That secret could be guessed. It needs {SHORTEST_SECRET} characters or more, "
            f"{FEWEST_DIFFERENT_CHARACTERS} of them different. `openssl rand -hex 32` makes one."
        )
    if not design.study.generate:
        raise InputError(
            "A secret seed makes generated worlds, and this study's are written. "
            "Give your own scenario files with --restricted."
        )
    seed = int.from_bytes(sha256(secret.encode(errors="surrogateescape")).digest())
    return list(design.varied(seed=seed).worlds())


def private_worlds(paths: Sequence[Path]) -> Iterator[FiniteWorld]:
    for path in paths:
        files = map(YamlFile, sorted(path.rglob("*.y*ml")) if path.is_dir() else [path])
        # A folder may also hold the workflows that its scenarios name, and a study.
        if not (scenarios := [file for file in files if is_scenario(file)]):
            message = f"{path} holds no scenario. Give a scenario file, or a folder of them."
            raise InputError(message)
        for file in scenarios:
            yield from scenario_from(file)
