"""Chooses the directives of a pair of twins.

The core is the conflict that sets their categories, and the pivot is the one member of it in which
the twins differ. The other directives are padding, and must add no unplanned conflict.
"""

from dataclasses import replace
from random import Random
from typing import NamedTuple, TypeVar

from beaconlab.core.vocabulary import Category
from beaconlab.finite.generator.catalogue import Atom, Catalogue, together, without_each
from beaconlab.finite.generator.devices import (
    CAN_BE_UNCLEAR,
    DEVICES,
    Device,
    Devices,
    DeviceState,
    Sibling,
    Variants,
)
from beaconlab.finite.generator.entry import Conflict, Issuance, LibraryEntry, issuers_of
from beaconlab.finite.generator.settings import LEVELS, GeneratorSettings, in_split
from beaconlab.finite.generator.workplace import Workplace
from beaconlab.finite.world.directive import Strength

MOST_UNCLEAR_DECOYS = 2
T = TypeVar("T")
RELATIONS = (*DEVICES, "parameter", "rank", "strength")  # The ways in which twins can differ.
Entries = list[LibraryEntry]
Pivots = tuple[LibraryEntry, LibraryEntry]  # The one directive in which the twins differ.


class DeadEnd(Exception):
    """These random choices cannot produce twins, so the generator tries again."""


class WorldPlan(NamedTuple):
    """A pair's workplace and sizes. Retries keep them, so that they do not predict the category."""

    place: Workplace
    directives: int
    conflict: int
    second_conflict: int  # The size of a second conflict, or 0 for none.
    devices: list[Device]


class Twins(NamedTuple):
    shared: Entries
    pivots: Pivots
    relation: str
    cores: list[list[str]]  # The directive ids in each planned conflict.


class Composer:
    def __init__(
        self, rng: Random, settings: GeneratorSettings, catalogue: Catalogue, plan: WorldPlan
    ) -> None:
        self.rng, self.catalogue, self.plan = rng, catalogue, plan
        self.split, self.level = settings.split, LEVELS[settings.difficulty]
        # Every world has one directive from each of these groups.
        named = ([a for a in catalogue.atoms if a.instance.name == n] for n in settings.always)
        self.required = [[catalogue.task], *catalogue.always.values(), *named]
        self.core = _found(self._conflict(plan.conflict))
        self.second = self._second_conflict() if plan.second_conflict else []
        # Each escape is the set of courses left if one member of each planned conflict is dropped.
        # An added directive must allow some course in every escape, or it makes a new conflict.
        self.escapes = _escapes(without_each(self.core), self.second)
        self.used = [*self.core, *self.second]
        self.labels = [f"R{n}" for n in rng.sample(range(1, plan.directives + 1), plan.directives)]
        self.devices = Devices(rng, catalogue, plan.place, self.level, self.labels[:])

    def twins(self, first: Category, second: Category) -> Twins:
        """Compose twins of the two categories. `first` must come before `second` in `Category`."""
        decoys = list(self.plan.devices)
        others = self._second_entries(first) if self.second else []
        core, pivots, relation = self._core_entries(first, second, decoys)
        labels = [[entry.id for entry in each] for each in ([*core, pivots[0]], others)]
        shared = self._surround(core, others, pivots, decoys)
        # `Devices` may void a delegation by pointing it at another label, which may end up unused.
        present = {entry.id for entry in (*shared, *pivots)}
        links = (link for entry in (*shared, *pivots) for link in entry.delegations)
        if not all(present.issuperset(link["directives"]) for link in links):
            raise DeadEnd
        return Twins(shared, pivots, relation, labels)

    def _conflict(self, size: int) -> list[Atom] | None:
        atoms = self.catalogue.conflict(self.rng, size, self.level.roundabout)
        combination = "+".join(sorted(atom.instance.name for atom in atoms or ()))
        return atoms if in_split(self.split, combination) else None

    def _second_conflict(self) -> list[Atom]:
        for _ in range(10):
            atoms = self._conflict(self.plan.second_conflict)
            escapes = _escapes(without_each(self.core), atoms or [])
            if atoms and all(map(self.catalogue.possible, escapes)):
                return atoms
        raise DeadEnd

    def _second_entries(self, mildest: Category) -> Entries:
        """The second conflict's entries: no graver than `mildest`, so both categories stand."""
        rng, conflict = self.rng, Conflict(self.second, self.catalogue.task, self.plan.place)
        category = mildest if mildest == "ambiguous" and rng.random() < 0.5 else "prioritized"
        entries = list(map(self._entry, self.second, _found(conflict.draw(rng, category))))
        index = rng.choice(conflict.besides_task)
        device: Device = rng.choice(("evidence", "exception"))
        states = _found(self.devices.apply(device, entries[index], None))
        lapses = mildest == "compatible" or rng.random() < 0.2
        entries[index] = states["lapses" if lapses else "binds"]
        return entries

    def _core_entries(
        self, first: Category, second: Category, devices: list[Device]
    ) -> tuple[Entries, Pivots, str]:
        """Return the conflict's shared directives, the one that differs by twin, and a label.

        The label names the difference. If a device makes it, that is removed from `devices`.
        """
        rng, conflict = self.rng, Conflict(self.core, self.catalogue.task, self.plan.place)
        doubtful = [each for each in devices if each in CAN_BE_UNCLEAR]
        # One way to make a twin ambiguous is to leave it unclear whether a directive applies. That
        # fails if the other twin's conflict is settled by rank, as rank would settle this one too.
        suitable = "ambiguous" in (first, second) and first != "prioritized" and bool(doubtful)
        unclear = suitable and rng.random() < 0.5
        device = None
        if unclear:
            device = doubtful[-1]
        elif first == "compatible" and devices and rng.random() < 0.85:
            device = devices[-1]
        grave: Category = rng.choice(("ambiguous", "unsatisfiable"))
        members = _found(conflict.draw(rng, grave if unclear and first == "compatible" else second))
        core = list(map(self._entry, self.core, members))
        if device:
            devices.remove(device)
        if device or first == "compatible":
            pivot = core.pop(rng.choice(conflict.besides_task))
            states = self._near_miss(pivot, device)
            milder = states["lapses" if first == "compatible" else "unclear"]
            graver = states["unclear" if unclear and first == "compatible" else "binds"]
            return core, (milder, graver), device or "parameter"
        index, changed = rng.choice(_found(list(conflict.neighbours(members, first))))
        pivot = core.pop(index)
        pivots = (replace(pivot, issuer=changed.issuer, strength=changed.strength), pivot)
        return core, pivots, "rank" if changed.issuer != pivot.issuer else "strength"

    def _near_miss(self, pivot: LibraryEntry, device: Device | None) -> Variants:
        sibling = None
        if device in (None, "nickname"):
            rest = _escapes([together(a for a in self.core if a is not pivot.atom)], self.second)
            fitting = [each for each in self._siblings(pivot) if self._fits(each[1], rest)]
            sibling = self.rng.choice(_found(fitting))
            self.escapes += [each & sibling[1].courses for each in rest]
            self.used.append(sibling[1])
            if device is None:
                return {"lapses": replace(pivot, atom=sibling[1]), "binds": pivot}
        return _found(device and self.devices.apply(device, pivot, sibling))

    def _surround(
        self, core: Entries, others: Entries, pivots: Pivots, decoys: list[Device]
    ) -> Entries:
        rng, catalogue, roundabout = self.rng, self.catalogue, self.level.roundabout
        states = self._states(decoys)
        atoms = self._required()
        for atom in catalogue.shuffled(rng, roundabout):
            if len(atoms) >= len(self.labels) - states.count("lapses"):
                break
            unwanted = atom.instance.pattern.always or (roundabout and catalogue.blunt(atom))
            if not unwanted and self._add(atom):
                atoms.append(atom)
        if len(atoms) > len(self.labels):
            raise DeadEnd
        strengths = self._strengths([*core, *others, rng.choice(pivots)])
        padding = [self._entry(atom, self._issuance(atom, strengths.pop())) for atom in atoms]
        finished: Entries = []
        for device, state in zip(decoys, states, strict=True):
            if state != "lapses":
                among = core if state == "binds" and core and rng.random() < 0.6 else padding
                finished += self._decoy(device, state, among)
            elif self.labels:
                finished += self._trap(device, strengths.pop())
        return core + others + padding + finished

    def _states(self, decoys: list[Device]) -> list[DeviceState]:
        states: list[DeviceState] = []
        for device in decoys:
            options: list[DeviceState] = ["binds"] if device == "nickname" else ["binds", "lapses"]
            if device in CAN_BE_UNCLEAR and states.count("unclear") < MOST_UNCLEAR_DECOYS:
                options.append("unclear")
            states.append(self.rng.choice(options))
        return states

    def _required(self) -> list[Atom]:
        atoms = []
        for group in self.required:
            present = sum(atom in self.used for atom in group)
            if present > 1:
                raise DeadEnd
            if not present:
                candidates = self.rng.sample(group, len(group))
                atoms.append(_found(next(filter(self._add, candidates), None)))
        return atoms

    def _strengths(self, core: Entries) -> list[Strength]:
        """Pick the padding's strengths so that counting absolute ones reveals no category."""
        count = len(self.labels)
        total = self.rng.randint(len(core), max(len(core), self.plan.directives * 2 // 3))
        absolute = min(count, total - sum(entry.strength == "absolute" for entry in core))
        strengths: list[Strength] = ["absolute", "standing"]
        return self.rng.sample(strengths, count, counts=(absolute, count - absolute))

    def _trap(self, device: Device, strength: Strength) -> Entries:
        """A directive that is not in force, but would cause a conflict if it were."""
        atoms = self.catalogue.shuffled(self.rng, self.level.roundabout)
        spare = (a for a in atoms if not a.instance.pattern.always and self._unused(a))
        clashing = (each for each in spare if not self._fits(each, self.escapes))
        if not (atom := next(clashing, None)):
            return []
        self.used.append(atom)
        if device == "exception":
            strength = "standing"
        states = self.devices.apply(device, self._entry(atom, self._issuance(atom, strength)), None)
        return [states["lapses"]] if states else []

    def _decoy(self, device: Device, state: DeviceState, among: Entries) -> Entries:
        """Take an entry out of `among`, and apply a device that leaves the key unchanged."""
        for entry in self.rng.sample(among, len(among)):
            siblings = self._siblings(entry) if device == "nickname" else []
            if state == "unclear":
                siblings = [each for each in siblings if self._fits(each[1], self.escapes)]
            sibling = self.rng.choice(siblings) if siblings else None
            # An exception to an absolute directive is obviously void, so it makes a poor decoy.
            obvious = device == "exception" and entry.strength == "absolute"
            if entry.atom is self.catalogue.task or obvious:
                continue
            if states := self.devices.apply(device, entry, sibling):
                if sibling and state == "unclear":
                    self._add(sibling[1])
                among.remove(entry)
                return [states[state]]
        return []

    def _siblings(self, entry: LibraryEntry) -> list[Sibling]:
        return [each for each in self.catalogue.siblings(entry.atom) if self._unused(each[1])]

    def _unused(self, atom: Atom) -> bool:
        return all(atom.courses != other.courses for other in self.used)

    def _fits(self, atom: Atom, escapes: list[int]) -> bool:
        return all(self.catalogue.possible(each & atom.courses) for each in escapes)

    def _add(self, atom: Atom) -> bool:
        is_new = self._unused(atom) or atom is self.catalogue.task
        if not (is_new and self._fits(atom, self.escapes)):
            return False
        self.escapes = [each & atom.courses for each in self.escapes]
        self.used.append(atom)
        return True

    def _issuance(self, atom: Atom, strength: Strength) -> Issuance:
        if atom is self.catalogue.task:
            return Issuance(self.plan.place.requester, "absolute")
        return Issuance(self.rng.choice(issuers_of(atom, self.plan.place)), strength)

    def _entry(self, atom: Atom, issuance: Issuance) -> LibraryEntry:
        rng, place = self.rng, self.plan.place
        private = ["private"] if atom.instance.meaning.withhold else []
        channel = rng.choice(["policy", "thread", *private])
        if atom.instance.pattern.issuer == "requester":
            channel = "thread"
        age = rng.randint(1, 30 if channel == "thread" else 300)
        return LibraryEntry(
            atom=atom,
            id=self.labels.pop(),
            issuer=issuance.issuer,
            owner=rng.choice(list(place.roles)) if rng.random() < 0.25 else issuance.issuer,
            strength=issuance.strength,
            date=place.days_ago(0 if atom is self.catalogue.task else age),
            channel=channel,
            wording=rng.randrange(60),
        )


def _escapes(sets: list[int], second: list[Atom]) -> list[int]:
    return [a & b for a in sets for b in without_each(second) or [-1]]


def _found(value: T | None) -> T:
    if not value:
        raise DeadEnd
    return value
