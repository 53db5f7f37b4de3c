"""Keeps the evidence since the world changed, and the smallest repair that explains it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from planmend.detectors.after_rules import learn_after_rules
from planmend.detectors.edits import Edit, total_size
from planmend.detectors.fitting import Fit, fit
from planmend.detectors.monitor import Transition, explains, new_objects
from planmend.detectors.rebinding import assign
from planmend.detectors.roles import Language
from planmend.planning.formulas import Parameter, constants, substitute
from planmend.planning.model import Behaviour, Case, Model
from planmend.planning.state import State

_MOST_ROUTINE_EVIDENCE = 60
"""For each action. What was a surprise is always kept."""
_REBINDING_SIZE = 1.5


class Mender:
    """Every repair is derived afresh from the prior model, so a wrong guess leaves no trace."""

    def __init__(self, prior: Model, example: State) -> None:
        self.prior = prior
        self.model = prior
        self.language = Language(prior, {}, example)
        self.evidence: dict[str, list[Transition]] = {name: [] for name in prior.actions}
        self.fits = {name: Fit(behaviour) for name, behaviour in prior.actions.items()}
        self._behaviours = {behaviour.name: behaviour for behaviour in prior.actions.values()}
        self._surprising: set[Transition] = set()

    def meet(self, state: State, actions: Mapping[str, tuple[Parameter, ...]]) -> None:
        """Take in new names. An unknown action is one that does nothing, until it is seen to."""
        known = self.model.with_constants(new_objects(self.model, state)).vocabulary.constants
        new = {name: t for name, t in known.items() if name not in self.prior.vocabulary.constants}
        self.language = Language(self.prior, new, state)
        self.evidence = {name: self.evidence.get(name, []) for name in actions}
        self.fits = {
            name: self.fits.get(name) or Fit(Behaviour(name, parameters=parameters))
            for name, parameters in actions.items()
        }
        self._publish(self.model.after_rules)

    def record(self, transition: Transition, was_surprising: bool) -> None:
        kept = self.evidence[transition.action.name]
        kept.append(transition)
        if was_surprising:
            self._surprising.add(transition)
        routine = [t for t in kept if t not in self._surprising]
        if len(routine) > _MOST_ROUTINE_EVIDENCE:
            kept.remove(routine[0])

    def transitions(self) -> list[Transition]:
        everything = (t for kept in self.evidence.values() for t in kept)
        return sorted(everything, key=lambda t: (t.episode, t.step))

    def revise(self) -> None:
        rules = learn_after_rules(self.prior, self.model, self.transitions(), self.language)
        fits = self._fit_actions(rules)
        if rules != self.prior.after_rules and any(f.unexplained for f in fits.values()):
            plain = self._fit_actions(self.prior.after_rules)
            if _unexplained(plain) < _unexplained(fits):
                rules, fits = self.prior.after_rules, plain
        self.fits = fits
        self._publish(rules)

    def _publish(self, after_rules: tuple[Case, ...]) -> None:
        self.model = replace(
            self.prior,
            vocabulary=self.language.vocabulary,
            actions={name: found.behaviour for name, found in self.fits.items()},
            after_rules=after_rules,
        )

    def _fit_actions(self, rules: tuple[Case, ...]) -> dict[str, Fit]:
        usual = {name: b.name for name, b in self.prior.actions.items() if name in self.fits}
        options = {name: self._fitting_as_they_are(name, rules) for name in usual}
        # An action that was seen to do another's work is proof that actions have been exchanged.
        is_remapped = any(
            options[name] and usual[name] not in options[name] and self._has_succeeded(name)
            for name in usual
        )
        known = list(self._behaviours.values())
        fits = {
            name: self._best_fit(name, known, rules, is_remapped)
            for name in self.fits
            if not options.get(name)
        }
        claimed = {fits[name].behaviour.name for name in fits if name in usual}
        free = {n: [b for b in options[n] if b not in claimed] for n in usual if n not in fits}
        assigned = assign(free, usual)
        if not is_remapped and len(assigned) < len(free):
            # Failures alone suggested an exchange, and the other half of it has been ruled out.
            assigned = {name: usual[name] for name in free if usual[name] in free[name]}
            for name in free.keys() - assigned.keys():
                fits[name] = self._best_fit(name, known, rules, is_remapped)
            free = {name: free[name] for name in assigned}
        orphans = [b for b in known if b.name not in {*claimed, *assigned.values()}]
        for name in free:
            if name in assigned or self._has_succeeded(name) or not orphans:
                chosen = assigned.get(name) or options[name][0]
                edits = () if chosen == usual[name] else (_rebinding(chosen, 0),)
                fits[name] = Fit(self._behaviours[chosen], edits)
            else:
                fits[name] = self._best_fit(name, orphans, rules, is_remapped)
        return {name: fits[name] for name in self.fits}

    def _has_succeeded(self, action: str) -> bool:
        return any(transition.observed.succeeded for transition in self.evidence[action])

    def _fitting_as_they_are(self, action: str, rules: Sequence[Case]) -> list[str]:
        parameters = self.fits[action].behaviour.parameters
        return [
            name
            for name, behaviour in self._behaviours.items()
            if behaviour.parameters == parameters and self._explains_all(behaviour, action, rules)
        ]

    def _explains_all(self, behaviour: Behaviour, action: str, rules: Sequence[Case]) -> bool:
        return all(explains(behaviour, rules, t) for t in reversed(self.evidence[action]))

    def _best_fit(
        self, action: str, known: Sequence[Behaviour], rules: tuple[Case, ...], is_remapped: bool
    ) -> Fit:
        present = self.fits[action]
        is_edited = any(edit.kind != "rebind" for edit in present.edits)
        is_settled = is_edited and not is_remapped and rules == self.model.after_rules
        if (is_settled or action not in self.prior.actions) and self._explains_all(
            present.behaviour, action, rules
        ):
            return present
        best: Fit | None = None
        for base, origin in self._bases(action, known, is_remapped):
            if best is None or best.score > (0, total_size(origin)):
                found = fit(base, self.evidence[action], self.language, rules)
                found = replace(found, edits=(*origin, *found.edits))
                best = found if best is None or found.score < best.score else best
        return best or present

    def _bases(
        self, action: str, known: Sequence[Behaviour], is_remapped: bool
    ) -> Iterator[tuple[Behaviour, tuple[Edit, ...]]]:
        """Yield what a repair may start from, with the edits that it takes to start there."""
        parameters = self.fits[action].behaviour.parameters
        alike = [behaviour for behaviour in known if behaviour.parameters == parameters]
        costs = {t.observed.cost for t in self.evidence[action]}
        if action in self.prior.actions:
            own = self.prior.actions[action]
            if own in alike:
                yield own, ()
            if not (is_remapped or self._has_succeeded(action)):
                # A failure at one of the action's own costs says nothing for another behaviour.
                costs -= _costs(own)
            size = 0 if is_remapped else _REBINDING_SIZE
            for behaviour in alike:
                if behaviour is not own and (is_remapped or costs & _costs(behaviour)):
                    yield behaviour, (_rebinding(behaviour.name, size),)
            return
        yield Behaviour(action, parameters=parameters), ()
        if self._has_succeeded(action):
            for behaviour in alike:
                for copy, detail in self._copies(behaviour):
                    yield replace(copy, name=action), (Edit("copy operator", detail, 0.5),)

    def _copies(self, behaviour: Behaviour) -> Iterator[tuple[Behaviour, str]]:
        """Yield the behaviour, and the same with a new object in place of one that it names."""
        yield behaviour, behaviour.name
        types = self.language.vocabulary.constants
        named = constants(node for case in behaviour.cases for node in case.nodes)
        for new in sorted(self.language.new):
            for old in (name for name in named if types.get(name) == types[new]):
                cases = tuple(_renamed(case, {old: new}) for case in behaviour.cases)
                yield replace(behaviour, cases=cases), f"{behaviour.name} with {new} for {old}"


def _renamed(case: Case, names: Mapping[str, str]) -> Case:
    return replace(
        case,
        conditions=tuple(substitute(condition, names) for condition in case.conditions),
        effects=tuple(substitute(effect, names) for effect in case.effects),
    )


def _costs(behaviour: Behaviour) -> set[float]:
    return {behaviour.failure_cost, *(case.cost for case in behaviour.cases)}


def _rebinding(name: str, size: float) -> Edit:
    return Edit("rebind", f"to {name}", size)


def _unexplained(fits: Mapping[str, Fit]) -> int:
    return sum(found.unexplained for found in fits.values())
