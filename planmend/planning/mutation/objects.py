"""Object novelties: a new constant appears in every problem, and an action treats it specially."""

from dataclasses import replace

from planmend.planning.formulas import (
    Atom,
    ForEach,
    Not,
    Or,
    Update,
    substitute,
)
from planmend.planning.mutation.draft import Draft, Kind
from planmend.planning.mutation.survey import Survey, Use
from planmend.planning.state import Fact, Objects, State
from planmend.planning.task import Task
from planmend.planning.writer import write


def dud(draft: Draft) -> str:
    use, is_new, story = _introduce(draft, is_twin=draft.dice.chance())
    draft.edit(use, needs=[Not(is_new)])
    return f"{story}, but {use.name} refuses it as {is_new.args[0]}"


def stand_in(draft: Draft) -> str:
    use, is_new, story = _introduce(draft, is_twin=True)
    draft.edit(use, needs=[is_new])
    return f"{story}, and {use.name} takes nothing else as {is_new.args[0]}"


def booster(draft: Draft) -> str:
    use, is_new, story = _introduce(draft, is_twin=draft.dice.chance())
    part = draft.dice.pick([*draft.updates(use, 1), *draft.droppable(use)])
    if isinstance(part, Update):
        draft.edit(use, does=[ForEach((), (is_new,), (part,))])
        return f"{story}, and with it {use.name} does {write(part)} twice"
    draft.edit(use, drop=[part], needs=[Or((is_new, part))])
    return f"{story}, and with it {use.name} does not need {write(part)}"


def quirk(draft: Draft) -> str:
    use, is_new, story = _introduce(draft, is_twin=False)
    effect = draft.dice.pick([*draft.prices(use), *[draft.side_effect(use)] * 2])
    draft.edit(use, does=[ForEach((), (is_new,), (effect,))])
    return f"{story}, and with it {use.name} also does {write(effect)}"


def tool(draft: Draft) -> str:
    """Some action needs the new object to be brought into a state, or out of one."""
    met, is_new, story = _introduce(draft, is_twin=True)
    variable, name = is_new.args
    use = draft.one_use(lambda use: use.task == met.task)
    atoms = draft.survey.atoms(use, {name: met.binding[variable]})
    atom = draft.dice.pick(
        a for a in atoms if name in a.args and a.predicate in draft.survey.changing
    )
    is_true = (atom.predicate, *(use.binding.get(t, t) for t in atom.args)) in (
        draft.problems[use.task].init.atoms
    )
    condition = Not(atom) if is_true else atom
    draft.edit(use, needs=[condition])
    return f"{story}, and {use.name} needs {write(condition)}"


def _introduce(draft: Draft, is_twin: bool) -> tuple[Use, Atom, str]:
    """Add a constant like an object that plans use, beside it or in its place.

    Return a step that uses the object, the test that it uses the constant, and the story so far.
    """
    survey, dice, constants = draft.survey, draft.dice, draft.vocabulary.constants
    use = draft.one_use(lambda use: set(use.binding.values()) - constants.keys())
    variable = dice.pick(v for v, value in use.binding.items() if value not in constants)
    type_name = use.before.objects[use.binding[variable]]
    name = dice.noun({name for task in survey.tasks for name in task.init.objects})
    for index, task in enumerate(survey.tasks):
        steps = (u for u in (use, *survey.uses) if (u.task, u.name) == (index, use.name))
        alike = (
            candidate
            for candidate in (*(step.binding[variable] for step in steps), *task.init.objects)
            if task.init.objects[candidate] == type_name and candidate not in constants
        )
        model = next(alike, name)
        draft.problems[index] = _with(survey, task, name, type_name, model, is_twin)
        if not is_twin:
            draft.replaced[index][model] = name
    draft.vocabulary = replace(draft.vocabulary, constants={**constants, name: type_name})
    story = f"{name} {'appears beside' if is_twin else 'takes the place of'} a known {type_name}"
    return use, Atom("=", (variable, name)), story


def _with(survey: Survey, task: Task, name: str, kind: str, model: str, is_twin: bool) -> Task:
    def renamed(fact: Fact) -> Fact:
        return (fact[0], *(name if arg == model else arg for arg in fact[1:]))

    init = task.init
    # A twin cannot share what is in one place at a time.
    unique = {fact for fact in init.atoms if model in (fact[1 + i] for i in survey.moving[fact[0]])}
    atoms = [renamed(fact) for fact in (init.atoms - unique if is_twin else init.atoms)]
    values = {renamed(key): value for key, value in init.values.items()}
    types = {
        name: kind,
        **{other: t for other, t in init.objects.items() if is_twin or other != model},
    }
    if is_twin:
        atoms, values = [*init.atoms, *atoms], {**init.values, **values}
    else:
        metric = None if task.metric is None else substitute(task.metric, {model: name})
        task = replace(task, goal=substitute(task.goal, {model: name}), metric=metric)
    state = State.of(types, atoms, values)
    state.objects = Objects(types, init.objects.parents, [*init.objects.constants, name])
    return replace(task, init=state)


KINDS: dict[str, Kind] = {
    "dud": dud,
    "stand-in": stand_in,
    "booster": booster,
    "quirk": quirk,
    "tool": tool,
}
