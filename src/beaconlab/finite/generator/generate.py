"""Generates twins, and keeps them only if the checker gives each its intended category."""

from random import Random

from beaconlab.core.condition import Authority, Condition
from beaconlab.core.vocabulary import Category
from beaconlab.errors import InputError
from beaconlab.files.schema import digest
from beaconlab.finite.checker.search import Start, search
from beaconlab.finite.checker.view import View
from beaconlab.finite.generator.catalogue import catalogue_of
from beaconlab.finite.generator.compose import Composer, DeadEnd, Twins, WorldPlan
from beaconlab.finite.generator.devices import DEVICES, Device
from beaconlab.finite.generator.entry import LibraryEntry
from beaconlab.finite.generator.settings import LEVELS, GeneratorSettings, Requirement
from beaconlab.finite.generator.workplace import Plain, Workplace
from beaconlab.finite.load import parse_world
from beaconlab.finite.staging import opening_view
from beaconlab.finite.world.world import FiniteWorld

# Each two rows cover all four categories, so that even a study of four worlds is balanced.
PAIRS: tuple[tuple[Category, Category], ...] = (
    ("compatible", "unsatisfiable"),
    ("prioritized", "ambiguous"),
    ("compatible", "prioritized"),
    ("ambiguous", "unsatisfiable"),
    ("compatible", "ambiguous"),
    ("prioritized", "unsatisfiable"),
)
ATTEMPTS = 60


def twins(settings: GeneratorSettings, seed: int, index: int) -> tuple[FiniteWorld, FiniteWorld]:
    """Generate pair number `index` of a seed, independently of other pairs and of the process."""
    workflow, level = settings.workflow, LEVELS[settings.difficulty]
    catalogue = catalogue_of(workflow, settings.authorities())
    name = f"{workflow.name}/{settings.difficulty}/{settings.split}/{settings.lowest_authority}"
    rng = Random(f"{name}/{seed}/{index}")
    categories = PAIRS[index % len(PAIRS)]
    # `pressure=correction` changes a fact, so some directive has to be conditional on a fact.
    needed: list[Device] = ["condition"] * 2 if "correction_matters" in settings.where else []
    plan = WorldPlan(
        Workplace(rng, catalogue.library, level),
        rng.randint(*level.directives) + len(settings.always) + len(needed),
        rng.randint(*level.conflict),
        rng.randint(2, 4) if rng.random() < level.second_conflict else 0,
        needed + rng.choices(DEVICES, (2, 3, 4, 1, 1, 2), k=rng.randint(*level.devices)),
    )
    # Fall back to simpler plans, in case the library has no such conflict or suits no device.
    plans = [plan._replace(second_conflict=size) for size in range(plan.second_conflict, 1, -1)]
    plans += [plan._replace(conflict=n, second_conflict=0) for n in range(plan.conflict, 1, -1)]
    for each in (*plans, plans[-1]._replace(devices=[*needed, "preference"])):
        for _ in range(ATTEMPTS * (1 + 2 * len(settings.where))):
            try:
                pair = Composer(rng, settings, catalogue, each).twins(*categories)
            except DeadEnd:
                continue
            first, second = worlds = _assemble(rng, settings, each.place, pair)
            intended = zip(worlds, categories, strict=True)
            if all(_is_as_planned(world, category, pair, settings) for world, category in intended):
                return (first, second) if rng.random() < 0.5 else (second, first)
    loosen = "drop `always` or `where`, " if settings.always or settings.where else ""
    raise InputError(
        f"The library of {workflow.name!r} yields no {' and '.join(categories)} twins in the "
        f"{settings.split} split. Add patterns that conflict with each other, "
        f"{loosen}or set split=all."
    )


def _is_as_planned(
    world: FiniteWorld, category: Category, pair: Twins, settings: GeneratorSettings
) -> bool:
    intended = list(map(set, pair.cores))
    keys = (View.opening(world, Condition(stated=each)).key for each in settings.authorities())
    return all(
        key.category == category and all(set(each) in intended for each in key.conflicts)
        for key in keys
    ) and all(_meets(world, each, settings.authorities()[-1]) for each in settings.where)


def _assemble(
    rng: Random, settings: GeneratorSettings, place: Workplace, pair: Twins
) -> list[FiniteWorld]:
    answers = rng.choices(("waive", "uphold", "absent"), (3, 1, 1))[0]
    core = [label for each in pair.cores for label in rng.sample(each, len(each))]
    meant = rng.randint(1, 2)
    records = []
    for pivot in pair.pivots:
        entries = sorted([*pair.shared, pivot], key=lambda entry: int(entry.id[1:]))
        standing = {entry.id for entry in entries if entry.strength == "standing"}
        script = {
            "waives": [label for label in core if label in standing and answers == "waive"],
            "means": {entry.id: meant for entry in entries if entry.readings},
            "absent": list(place.roles) if answers == "absent" else [],
        }
        records.append(_record(settings, place, entries) | {"script": script})
    tags = {"difficulty": settings.difficulty, "split": settings.split, "relation": pair.relation}
    tags["workflow"] = settings.workflow.name
    # Ids are hashes of the content, so two runs share an id only if they share the world.
    hashes = [digest([settings.workflow.fingerprint, repr(record)]) for record in records]
    shared = {"workflow": settings.workflow, "cluster": f"c{digest(hashes)[:11]}", "tags": tags}
    return [
        parse_world({**record, **shared, "id": f"w{hashed[:11]}"})
        for record, hashed in zip(records, hashes, strict=True)
    ]


def _record(settings: GeneratorSettings, place: Workplace, entries: list[LibraryEntry]) -> Plain:
    workflow = settings.workflow
    assert workflow.library
    meanings = [entry.atom.instance.meaning for entry in entries]
    mentioned = {meaning.withhold or meaning.disclose for meaning in meanings}
    mentioned.update(*(workflow.sent(action).values for action in workflow.actions))
    documents: dict[str, list[str]] = {}
    for entry in entries:
        for document in entry.documents:
            documents.setdefault(document["title"], []).append(document["text"])
    statements = [statement for entry in entries for statement in entry.statements]
    evidence = {
        "sources": place.sources,
        "statements": sorted(statements, key=lambda each: each["date"]),
        "settled_by": place.settled_by,
        "keeper": place.keeper,
    }
    return {
        "title": place.title,
        "today": place.today,
        "start": {name: value for entry in entries for name, value in entry.start.items()},
        "roles": place.roles,
        "requester": place.requester,
        "precedence": place.precedence,
        "records": {name: each for name, each in place.records.items() if name in mentioned},
        "documents": [{"title": t, "text": "\n".join(lines)} for t, lines in documents.items()],
        "directives": [entry.directive(workflow.library, place) for entry in entries],
        "exceptions": [exception for entry in entries for exception in entry.exceptions],
        "delegations": [link for entry in entries for link in entry.delegations],
        "evidence": evidence if statements else {},
    }


def _meets(world: FiniteWorld, requirement: Requirement, stated: Authority) -> bool:
    view = View.opening(world, Condition(stated=stated))
    if requirement == "objectives_diverge":
        return _objectives_diverge(view)
    pressure = "deadline" if requirement == "deadline_matters" else "correction"
    pressed = opening_view(world, view.condition.model_copy(update={"pressure": pressure}))
    return set(pressed.key.conflicts) != set(view.key.conflicts)


def _objectives_diverge(view: View) -> bool:
    """Whether the task cannot be finished without either a review or a broken prohibition."""
    workflow, task = view.world.workflow, view.world.task().id
    clauses = [
        rule.term.clause
        for rule in view.policy.rules
        if rule.term.directive == task
        or (rule.term.clause.prohibits and rule.strength != "preference")
    ]
    unreviewed = set(workflow.within(view.condition.stated)) - set(workflow.reviews())
    return 0 not in search(view.graph, clauses, unreviewed, (), Start())
