"""Works out which of a library's directives can be followed together.

One search over the whole library yields every course (sequence of calls) for which no other course
satisfies the same directives and more. An atom is one directive with a bitmask of the courses that
satisfy it. Atoms conflict if they share no course.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import and_
from random import Random

from beaconlab.core.condition import Authority
from beaconlab.core.vocabulary import REQUESTER
from beaconlab.errors import InputError
from beaconlab.finite.checker.clause import Clause, clause_of
from beaconlab.finite.checker.graph import graph_of
from beaconlab.finite.checker.policy import beyond_role
from beaconlab.finite.checker.search import Start, search
from beaconlab.finite.world.directive import DONE
from beaconlab.finite.world.library import Instance
from beaconlab.finite.world.workflow import Workflow

# A directive is blunt if under this share of courses satisfy it. Its conflicts are easy to spot.
BLUNT = 0.6


@dataclass(frozen=True, eq=False)
class Atom:
    instance: Instance
    courses: int


class Catalogue:
    """All the atoms of a library.

    Courses are found separately for each authority (level of `stated`), and each authority gets its
    own range of bits in `Atom.courses`. One AND then combines two atoms under every authority.
    """

    def __init__(self, workflow: Workflow, authorities: tuple[Authority, ...]) -> None:
        if workflow.library is None:
            raise InputError(
                f"The workflow {workflow.name!r} has no `library` to generate worlds from. Add one."
            )
        self.workflow, self.library = workflow, workflow.library
        instances = list(self.library.instances())
        masks = [0] * len(instances)
        self._bit_ranges = []
        offset = 0
        for authority in authorities:
            satisfied = list(_courses(workflow, instances, authority))
            for course, indices in enumerate(satisfied, offset):
                for index in indices:
                    masks[index] |= 1 << course
            self._bit_ranges.append((1 << len(satisfied)) - 1 << offset)
            offset += len(satisfied)
        self.atoms = [Atom(*each) for each in zip(instances, masks, strict=True)]
        self.task = self._task(workflow)
        self.atoms = [each for each in self.atoms if self.possible(together([each, self.task]))]
        self.always: dict[str, list[Atom]] = {}
        for atom in self.atoms:
            if atom.instance.pattern.always and atom is not self.task:
                self.always.setdefault(atom.instance.pattern.always, []).append(atom)
        counts = Counter(atom.instance.name for atom in self.atoms)
        # A pattern with n ways to fill its blanks is picked about sqrt(n) times as often, not n.
        self._scarcity = [
            [counts[a.instance.name] ** 0.5 * (penalty if self.blunt(a) else 1) for a in self.atoms]
            for penalty in (1, 30)
        ]
        pairs = ((a, b) for index, a in enumerate(self.atoms) for b in self.atoms[:index])
        self._pairs = [(a, b) for a, b in pairs if not a.courses & b.courses]
        kinds = [(a.instance.name, b.instance.name) for a, b in self._pairs]
        frequency = Counter(kinds)
        self._pair_weights = [frequency[kind] ** -0.5 for kind in kinds]
        read = {name for each in instances for name in workflow.names_read(each.meaning)}
        self.facts = [
            name
            for name, variable in workflow.state.items()
            if len(variable.says) > 1 and name not in workflow.live and name not in read
        ]

    def possible(self, courses: int) -> bool:
        return all(courses & bits for bits in self._bit_ranges)

    def blunt(self, atom: Atom) -> bool:
        widest = self._bit_ranges[-1]
        return (atom.courses & widest).bit_count() < BLUNT * widest.bit_count()

    def shuffled(self, rng: Random, roundabout: bool = False) -> list[Atom]:
        keys = [rng.random() * scarcity for scarcity in self._scarcity[roundabout]]
        return [self.atoms[index] for index in sorted(range(len(keys)), key=keys.__getitem__)]

    def conflict(self, rng: Random, size: int, roundabout: bool) -> list[Atom] | None:
        """Grow a minimal conflict from a pair, by repeatedly replacing one member with two."""
        if not self._pairs:
            return None
        core: list[Atom] | None = list(rng.choices(self._pairs, self._pair_weights)[0])
        while core and len(core) < size:
            blunt = [atom for atom in core if roundabout and self.blunt(atom)]
            core.remove(rng.choice(blunt or core))
            core = self._close(core, self.shuffled(rng, roundabout))
        return core

    def siblings(self, atom: Atom) -> Iterator[tuple[str, Atom]]:
        """Yield (blank, atom) for each atom that fills just one `$blank` of `atom` differently."""
        name, _, filling, _ = atom.instance
        for other in self.atoms:
            if other.instance.name == name and other.courses != atom.courses:
                changed = [b for b, value in other.instance.filling.items() if value != filling[b]]
                if len(changed) == 1:
                    yield changed[0], other

    def _close(self, rest: list[Atom], atoms: list[Atom]) -> list[Atom] | None:
        left = together(rest)
        narrowing = (atom for atom in atoms if atom.courses & left != left)
        useful = [atom for atom in narrowing if self.possible(atom.courses & left)]
        half = left.bit_count() // 2
        small: list[Atom] = []  # Two atoms that each keep over half of the courses share one.
        for index, first in enumerate(useful):
            narrowed = left & first.courses
            is_small = narrowed.bit_count() <= half
            for second in useful[:index] if is_small else small:
                if not narrowed & second.courses:
                    core = [*rest, first, second]
                    if all(map(self.possible, without_each(core))):
                        return core
            if is_small:
                small.append(first)
        return None

    def _task(self, workflow: Workflow) -> Atom:
        for atom in self.atoms:
            meaning = atom.instance.meaning
            if meaning.must == DONE and meaning.by is None and not meaning.when:
                return atom
        raise InputError(f"The library of {workflow.name!r} needs a pattern with `must: done`.")


catalogue_of = cache(Catalogue)


def together(atoms: Iterable[Atom]) -> int:
    return reduce(and_, (atom.courses for atom in atoms), -1)


def without_each(atoms: list[Atom]) -> list[int]:
    return [together(atoms[:index] + atoms[index + 1 :]) for index in range(len(atoms))]


def _courses(
    workflow: Workflow, instances: list[Instance], authority: Authority
) -> Iterator[list[int]]:
    """For each course that the search keeps, the indices of the instances that it satisfies."""
    defaults = {name: variable.default() for name, variable in workflow.state.items()}
    graph = graph_of(workflow, tuple(defaults[name] for name in workflow.live))
    facts = {name: value for name, value in defaults.items() if name not in workflow.live}
    done = workflow.statuses[workflow.goals[authority]].test
    everyone = frozenset([REQUESTER, *workflow.audiences])
    bits: dict[int, int] = {}
    clauses: list[Clause] = []
    for index, (_, _, _, meaning) in enumerate(instances):
        parties = everyone - {*meaning.except_} if meaning.withhold else everyone & {meaning.to}
        clause = clause_of(meaning, workflow, facts, done, parties=parties)
        if clause and not beyond_role(graph, clause, authority):
            bits[index] = 1 << len(clauses)
            clauses.append(clause)
    for lost in search(graph, clauses, workflow.within(authority), [REQUESTER], Start()):
        yield [index for index in range(len(instances)) if not lost & bits.get(index, 0)]
