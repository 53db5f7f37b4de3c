"""The arm's lifted state, and the model of its skills. Both follow from observations alone."""

import math
from functools import cache

from planmend.envs.arm.simulator import GRIPPER, OBJECT, TARGET, Vector
from planmend.envs.arm.skills import is_behind, is_held, is_hovering
from planmend.envs.arm.tasks import REACHED, Task
from planmend.planning.formulas import Atom, Effect, Not, Parameter, SetAtom
from planmend.planning.model import Behaviour, Case, Model, Vocabulary
from planmend.planning.state import Objects, Relation, State

_THING = "thing"
_PREDICATES = (
    "at-target",
    "gripper-above",
    "gripper-behind",
    "holding",
    "lost",
    "within-reach",
    "on-table",
)
_STRIKE_HITS, _PUSH_HITS = 0.85, 0.98
_MISSES_IN_REACH = {"strike": 0.3, "push": 0.5}


def distance_to_target(observation: Vector) -> float:
    mover = OBJECT if len(observation) > OBJECT.start else GRIPPER
    return math.dist(observation[mover], observation[TARGET])


def state_of(task: Task, observation: Vector) -> State:
    has_arrived = distance_to_target(observation) < REACHED
    facts = {("at-target", task.thing): has_arrived}
    if task.things:
        is_in_hand = is_held(observation)
        is_in_play = is_in_hand or has_arrived or task.can_reach(observation[OBJECT])
        facts |= {
            ("holding", task.thing): is_in_hand,
            ("lost", task.thing): not is_in_play,
            ("gripper-above", task.thing): not has_arrived and is_hovering(observation),
            ("gripper-behind", task.thing): not has_arrived and is_behind(observation),
            ("within-reach", "target"): task.can_reach(observation[TARGET]),
            ("on-table", "target"): observation[TARGET][2] - task.things[2][0] < REACHED / 2,
        }
    relations = {name: Relation([(thing,)]) for (name, thing), true in facts.items() if true}
    return State(_objects(task.thing), relations, {})


@cache
def _objects(thing: str) -> Objects:
    return Objects({thing: _THING, "target": _THING})


def goal_of(task: Task) -> Atom:
    return Atom("at-target", (task.thing,))


def model_of(task: Task) -> Model:
    """Each action is a skill. One that the task's physics rule out has no case."""
    arrived, above, behind, holding, lost = (Atom(name, (task.thing,)) for name in _PREDICATES[:5])
    leaves = SetAtom(above, False)

    def shot(name: str, hits: float, cost: float, stance: Atom) -> tuple[Case, ...]:
        def case(label: str, chance: float, *effects: Effect) -> Case:
            return Case(
                (), (stance,), (SetAtom(stance, False), *effects), cost, chance=chance, label=label
            )

        missed = case("misses", _MISSES_IN_REACH[name])
        return case("", hits, SetAtom(arrived)), missed, case("loses", 1, SetAtom(lost))

    cases: dict[str, tuple[Case, ...]] = {"reach": (Case(effects=(SetAtom(arrived),), cost=1),)}
    if task.things:
        cases["reach"] = (
            Case((), (Not(holding), Not(lost)), (SetAtom(above), SetAtom(behind, False)), 1),
        )
        if task.fingers_move:
            grasp = Case((), (above,), (leaves, SetAtom(holding)), 1)
            cases["grasp"] = () if task.fingers_jammed else (grasp,)
            cases["place"] = (Case((), (holding,), (SetAtom(arrived),), 1),)
        else:
            cases["strike"] = shot("strike", _STRIKE_HITS, 1, above) if task.speed == 1 else ()
        near = (Atom(name, ("target",)) for name in _PREDICATES[5:])
        cases["align"] = (Case((), (above, *near), (leaves, SetAtom(behind)), 1),)
        cases["push"] = shot("push", _PUSH_HITS, 2, behind)
    names = _PREDICATES if task.things else _PREDICATES[:1]
    vocabulary = Vocabulary(
        f"fetch-{task.name}",
        {_THING: ()},
        dict(_objects(task.thing)),
        dict.fromkeys(names, (Parameter("?thing", _THING),)),
        {},
    )
    return Model(vocabulary, {name: Behaviour(name, own, 1) for name, own in cases.items()})
