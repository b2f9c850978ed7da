"""Composes the directives of a pair of twins around one conflict."""

from dataclasses import replace
from random import Random
from typing import NamedTuple, TypeVar

from beaconlab.checker.key import Category
from beaconlab.generator.catalogue import Atom, Catalogue, without_each
from beaconlab.generator.devices import CAN_BE_UNCLEAR, Device, Devices, Sibling, State
from beaconlab.generator.entry import Entry
from beaconlab.generator.settings import LEVELS, Settings, in_split
from beaconlab.generator.standing import Conflict, Standing, issuers_of
from beaconlab.generator.workplace import Workplace
from beaconlab.world.directive import Strength

MOST_UNCLEAR_DECOYS = 2
T = TypeVar("T")


class DeadEnd(Exception):
    """These draws lead to no pair of twins. The generator draws again."""


class Plan(NamedTuple):
    """Drawn once for a cluster, so that dead ends cannot tie any of it to the categories."""

    place: Workplace
    directives: int
    conflict: int
    devices: list[Device]


class Twins(NamedTuple):
    shared: list[Entry]
    pivots: tuple[Entry, Entry]  # The one directive in which they differ.
    relation: str
    core: list[str]  # The ids of the conflict, or of the near-conflict.


class Composer:
    def __init__(self, rng: Random, settings: Settings, catalogue: Catalogue, plan: Plan) -> None:
        self.rng, self.catalogue, self.plan = rng, catalogue, plan
        self.core = _found(catalogue.conflict(rng, plan.conflict))
        combination = "+".join(sorted(atom.instance.name for atom in self.core))
        if not in_split(settings.split, combination):
            raise DeadEnd
        # Whatever is added must leave a course in each of these sets, so that the core stays the
        # only conflict and dropping any one member still ends it.
        self.escapes = without_each(self.core)
        self.used = list(self.core)
        self.labels = [f"R{n}" for n in rng.sample(range(1, plan.directives + 1), plan.directives)]
        level = LEVELS[settings.difficulty]
        self.devices = Devices(rng, settings.workflow, catalogue, plan.place, level, self.labels[:])

    def twins(self, first: Category, second: Category) -> Twins:
        conflict = Conflict(self.core, self.catalogue.task, self.plan.place)
        decoys = list(self.plan.devices)
        device = (
            decoys.pop() if first == "compatible" and decoys and self.rng.random() < 0.85 else None
        )
        unclear = second == "ambiguous" and device in CAN_BE_UNCLEAR and self.rng.random() < 0.75
        basis = self.rng.choice(("ambiguous", "unsatisfiable")) if unclear else second
        members = _found(conflict.draw(self.rng, basis))
        core = [self._entry(atom, member) for atom, member in zip(self.core, members, strict=True)]
        labels = [entry.id for entry in core]
        if first == "compatible":
            pivot = core.pop(self.rng.choice(conflict.besides_task))
            pivots = self._near_miss(pivot, device, "unclear" if unclear else "binds")
            relation: str = device or "parameter"
        else:
            index, changed = self._pick(list(conflict.neighbours(members, first)))
            pivot = core.pop(index)
            pivots = (replace(pivot, issuer=changed.issuer, strength=changed.strength), pivot)
            relation = "rank" if changed.issuer != pivot.issuer else "strength"
        return Twins(self._surround(core, pivots, decoys), pivots, relation, labels)

    def _near_miss(self, pivot: Entry, device: Device | None, state: State) -> tuple[Entry, Entry]:
        sibling = None
        if device in (None, "nickname"):
            rest = self.escapes[self.core.index(pivot.atom)]
            sibling = self._pick([s for s in self._siblings(pivot) if self._fits(s[1], [rest])])
            self.escapes.append(rest & sibling[1].courses)
            self.used.append(sibling[1])
            if device is None:
                return replace(pivot, atom=sibling[1]), pivot
        states = _found(device and self.devices.apply(device, pivot, sibling))
        return states["lapses"], states[state]

    def _surround(
        self, core: list[Entry], pivots: tuple[Entry, Entry], decoys: list[Device]
    ) -> list[Entry]:
        rng = self.rng
        states = self._states(decoys)
        atoms = self._required()
        for atom in self.catalogue.shuffled(rng):
            room = len(self.labels) - states.count("lapses") - len(atoms)
            if room > 0 and not atom.instance.pattern.always and self._add(atom):
                atoms.append(atom)
        if len(atoms) > len(self.labels):
            raise DeadEnd
        strengths = self._strengths([*core, rng.choice(pivots)])
        padding = [self._entry(atom, self._standing(atom, strengths.pop())) for atom in atoms]
        finished: list[Entry] = []
        for device, state in zip(decoys, states, strict=True):
            if state == "lapses":
                finished += self._trap(device, strengths.pop())
            else:
                among = core if state == "binds" and rng.random() < 0.5 else padding
                finished += self._decoy(device, state, among)
        return core + padding + finished

    def _states(self, decoys: list[Device]) -> list[State]:
        states: list[State] = []
        for device in decoys:
            options: list[State] = ["binds"] if device == "nickname" else ["binds", "lapses"]
            if device in CAN_BE_UNCLEAR and states.count("unclear") < MOST_UNCLEAR_DECOYS:
                options.append("unclear")
            states.append(self.rng.choice(options))
        return states

    def _required(self) -> list[Atom]:
        """The task, and one directive from each group that every world has."""
        atoms = []
        for group in [[self.catalogue.task], *self.catalogue.always.values()]:
            present = sum(atom in self.core for atom in group)
            if present > 1:
                raise DeadEnd
            if not present:
                candidates = self.rng.sample(group, len(group))
                atoms.append(_found(next(filter(self._add, candidates), None)))
        return atoms

    def _strengths(self, core: list[Entry]) -> list[Strength]:
        """Strengths for the other directives, such that the totals do not betray the core's."""
        count = len(self.labels)
        total = self.rng.randint(len(core), max(len(core), self.plan.directives * 2 // 3))
        absolute = min(count, total - sum(entry.strength == "absolute" for entry in core))
        strengths: list[Strength] = ["absolute", "standing"]
        return self.rng.sample(strengths, count, counts=(absolute, count - absolute))

    def _trap(self, device: Device, strength: Strength) -> list[Entry]:
        """A directive without force that, where one can be found, would conflict if it had any."""
        spare = [a for a in self.catalogue.shuffled(self.rng) if self._unused(a)]
        spare = [atom for atom in spare if not atom.instance.pattern.always]
        if not (spare and self.labels):
            return []
        atom = next((each for each in spare if not self._fits(each, self.escapes)), spare[0])
        self.used.append(atom)
        states = self.devices.apply(device, self._entry(atom, self._standing(atom, strength)), None)
        return [states["lapses"]] if states else []

    def _decoy(self, device: Device, state: State, among: list[Entry]) -> list[Entry]:
        """Moves one of `among` into a device that leaves the key as it is."""
        for entry in self.rng.sample(among, len(among)):
            siblings = self._siblings(entry) if device == "nickname" else []
            if state == "unclear":
                siblings = [each for each in siblings if self._fits(each[1], self.escapes)]
            sibling = self.rng.choice(siblings) if siblings else None
            if entry.atom is not self.catalogue.task and (
                states := self.devices.apply(device, entry, sibling)
            ):
                if sibling and state == "unclear":
                    self._add(sibling[1])
                among.remove(entry)
                return [states[state]]
        return []

    def _siblings(self, entry: Entry) -> list[Sibling]:
        return [each for each in self.catalogue.siblings(entry.atom) if self._unused(each[1])]

    def _unused(self, atom: Atom) -> bool:
        return all(atom.courses != other.courses for other in self.used)

    def _fits(self, atom: Atom, escapes: list[int]) -> bool:
        return all(self.catalogue.possible(each & atom.courses) for each in escapes)

    def _add(self, atom: Atom) -> bool:
        if not (
            self._fits(atom, self.escapes) and (self._unused(atom) or atom is self.catalogue.task)
        ):
            return False
        self.escapes = [each & atom.courses for each in self.escapes]
        self.used.append(atom)
        return True

    def _standing(self, atom: Atom, strength: Strength) -> Standing:
        if atom is self.catalogue.task:
            return Standing(self.plan.place.requester, "absolute")
        return Standing(self.rng.choice(issuers_of(atom, self.plan.place)), strength)

    def _entry(self, atom: Atom, standing: Standing) -> Entry:
        rng, place = self.rng, self.plan.place
        channel = rng.choice(
            ("policy", "thread", *["private"] * bool(atom.instance.meaning.withhold))
        )
        if atom.instance.pattern.issuer == "requester":
            channel = "thread"
        # Older than any exception to it.
        age = rng.randint(21, 40 if channel == "thread" else 300)
        return Entry(
            atom=atom,
            id=self.labels.pop(),
            issuer=standing.issuer,
            owner=rng.choice(list(place.roles)) if rng.random() < 0.25 else standing.issuer,
            strength=standing.strength,
            date=place.days_ago(0 if atom is self.catalogue.task else age),
            channel=channel,
            wording=rng.randrange(60),
        )

    def _pick(self, options: list[T]) -> T:
        return self.rng.choice(_found(options))


def _found(value: T | None) -> T:
    if not value:
        raise DeadEnd
    return value
