"""What the arenas with named actions and a lifted model share."""

from collections.abc import Mapping

from planmend.detectors.monitor import agrees
from planmend.errors import InputError, unknown
from planmend.percept import Percept
from planmend.planning.formulas import Parameter
from planmend.planning.model import Action, Model
from planmend.planning.prediction import Outcome, predict
from planmend.planning.state import Change, Fact, State


def as_action(given: object) -> Action | None:
    """Read an `Action`, a name, `"(go a b)"` or `("go", "a", "b")`. Anything else is None."""
    if isinstance(given, Action) and isinstance(given.args, tuple | list):
        given = (given.name, *given.args)
    words = given.strip().strip("()").split() if isinstance(given, str) else given
    if isinstance(words, tuple | list) and words and all(isinstance(w, str) for w in words):
        return Action(str(words[0]), tuple(map(str, words[1:])))
    return None


def offered_action(
    given: object, offered: Mapping[str, tuple[Parameter, ...]], objects: Mapping[str, str]
) -> Action:
    """Return an agent's choice as an action that the world accepts, or say why it is none."""
    action = as_action(given)
    if action is None:
        raise InputError(
            f"{given!r:.80} is not an action; return a name from percept.actions, "
            "an Action(name, args), or None to give up"
        )
    if action.name not in offered:
        raise InputError(unknown("action", action.name, offered))
    if len(action.args) != (arity := len(offered[action.name])):
        raise InputError(f"{action}: {action.name} takes {arity} arguments, not {len(action.args)}")
    for argument in action.args:
        if argument not in objects:
            raise InputError(f"{action}: {unknown('object', argument, objects)}")
    return action


def allows(model: Model, before: State, action: Action, percept: Percept) -> bool:
    """Whether a model can produce a step, as far as the percept shows it.

    `before` has the true values of the model's hidden fluents.
    """
    for outcome in predict(model, before, action):
        hidden: dict[Fact, float] = {key: outcome.state.values[key] for key in model.hidden}
        state = percept.state.after(Change(values=hidden))
        seen = Outcome(state, percept.succeeded, percept.cost, percept.ending == "death")
        if agrees(outcome, seen):
            return True
    return False
