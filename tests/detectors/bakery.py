"""A domain with no grid and with visible arguments, to keep repair from fitting grids alone."""

import random
from dataclasses import replace
from itertools import product

from planmend.detectors.monitor import Transition
from planmend.planning.formulas import Atom, Compare, Fluent, Parameter, SetAtom, Update
from planmend.planning.model import Action, Behaviour, Case, Model, Vocabulary
from planmend.planning.prediction import predict
from planmend.planning.state import State

ROOM, OTHER, OVEN = Parameter("?r", "room"), Parameter("?s", "room"), Parameter("?o", "oven")
FLOUR, LOAVES = Fluent("flour"), Fluent("loaves")
INSIDE, HOT, APRON = Atom("in", ("?r",)), Atom("hot", ("?o",)), Atom("apron")
AT_OVEN = (INSIDE, Atom("stands", ("?o", "?r")))


def behaviour(name, parameters, conditions, effects):
    return Behaviour(name, (Case((), conditions, effects, 1),), 1, parameters)


BELIEVED = Model(
    Vocabulary(
        "bakery",
        {"room": (), "oven": ()},
        {},
        {
            "in": (ROOM,),
            "door": (ROOM, OTHER),
            "stands": (OVEN, ROOM),
            "hot": (OVEN,),
            "gas": (OVEN,),
            "apron": (),
        },
        {"flour": (), "loaves": ()},
    ),
    {
        "walk": behaviour(
            "walk",
            (ROOM, OTHER),
            (INSIDE, Atom("door", ("?r", "?s"))),
            (SetAtom(INSIDE, False), SetAtom(Atom("in", ("?s",)))),
        ),
        "dress": behaviour("dress", (), (), (SetAtom(APRON),)),
        "scoop": behaviour("scoop", (), (), (Update(FLOUR, 4),)),
        "light": behaviour("light", (OVEN, ROOM), AT_OVEN, (SetAtom(HOT),)),
        "bake": behaviour(
            "bake",
            (OVEN, ROOM),
            (*AT_OVEN, HOT, Compare(FLOUR, ">=", 2)),
            (Update(FLOUR, -2), Update(LOAVES, 1)),
        ),
    },
)


def changed(action, **fields):
    """Return the bakery with other fields in one action's case."""
    usual = BELIEVED.actions[action]
    cases = (replace(usual.cases[0], **fields),)
    return replace(BELIEVED, actions={**BELIEVED.actions, action: replace(usual, cases=cases)})


def random_transitions(truth, seed, count):
    rng = random.Random(seed)
    rooms, ovens = ["r1", "r2", "r3"], ["o1", "o2", "o3"]
    objects = dict.fromkeys(rooms, "room") | dict.fromkeys(ovens, "oven")
    for step in range(count):
        optional = [("apron",), *product(["hot", "gas"], ovens), *product(["door"], rooms, rooms)]
        atoms = [atom for atom in optional if rng.random() < 0.6]
        atoms += [("in", rng.choice(rooms)), *(("stands", o, rng.choice(rooms)) for o in ovens)]
        state = State.of(
            objects, atoms, {("flour",): rng.randrange(6), ("loaves",): rng.randrange(3)}
        )
        name = rng.choice(list(truth.actions))
        pools = [state.objects.of_type(p.type) for p in truth.actions[name].parameters]
        actions = [Action(name, args) for args in product(*pools)]
        likely = [
            a
            for a in actions
            if any(
                predict(m, state, a)[0].succeeded for m in (truth, BELIEVED) if name in m.actions
            )
        ]
        action = rng.choice(likely if likely and rng.random() < 0.8 else actions)
        yield Transition(state, action, predict(truth, state, action)[0], 1, step + 1)
