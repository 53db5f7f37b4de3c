from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from planmend.planning.formulas import (
    And,
    Atom,
    Compare,
    Exists,
    Fluent,
    Not,
    Or,
    Parameter,
    negate,
)
from planmend.planning.matching import compile_query, holds
from planmend.planning.state import State

OBJECTS = {"a": "room", "b": "room", "c": "room", "k": "key"}
PARAMETERS = (Parameter("?x", "room"), Parameter("?y", "object"))


def formulas(terms, depth):
    term = st.sampled_from(terms)
    simple = st.one_of(
        st.builds(Atom, st.sampled_from(["link", "="]), st.tuples(term, term)),
        st.builds(Atom, st.just("lit"), st.tuples(term)),
        st.builds(
            Compare,
            st.builds(Fluent, st.just("size"), st.tuples(term)),
            st.sampled_from(["<", ">="]),
            st.just(1),
        ),
    )
    if not depth:
        return simple
    parts = st.lists(formulas(terms, depth - 1), max_size=2).map(tuple)
    inner = st.lists(formulas([*terms, f"?z{depth}"], depth - 1), max_size=2).map(tuple)
    return st.one_of(
        simple,
        st.builds(Not, formulas(terms, depth - 1)),
        st.builds(And, parts),
        st.builds(Or, parts),
        st.builds(Exists, st.just((Parameter(f"?z{depth}", "room"),)), inner),
    )


FACTS = [*(("link", *pair) for pair in product(OBJECTS, repeat=2)), *(("lit", o) for o in OBJECTS)]
STATES = st.builds(
    State.of,
    st.just(OBJECTS),
    st.sets(st.sampled_from(FACTS)),
    st.fixed_dictionaries({("size", name): st.integers(0, 2) for name in OBJECTS}),
)


def bindings(parameters):
    pools = [[o for o, kind in OBJECTS.items() if p.type in (kind, "object")] for p in parameters]
    return [dict(zip((p.name for p in parameters), row, strict=True)) for row in product(*pools)]


def by_definition(formula, state, binding):
    match formula:
        case Atom(name, args):
            values = [binding.get(term, term) for term in args]
            return values[0] == values[1] if name == "=" else (name, *values) in state.atoms
        case Compare(Fluent(name, (term,)), comparator, value):
            return (state.values[name, binding.get(term, term)] < value) == (comparator == "<")
        case Not(part):
            return not by_definition(part, state, binding)
        case And(parts) | Or(parts):
            combine = all if isinstance(formula, And) else any
            return combine(by_definition(part, state, binding) for part in parts)
        case Exists(parameters, parts):
            return any(by_definition(And(parts), state, binding | b) for b in bindings(parameters))


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(formulas(["?x", "?y", "a", "k"], 2), max_size=3).map(tuple), STATES)
def test_joins_find_the_bindings_that_grounding_finds(conditions, state):
    expected = [b for b in bindings(PARAMETERS) if by_definition(And(conditions), state, b)]
    found = list(compile_query(PARAMETERS, conditions)(state, {}))
    assert len(found) == len(expected)
    assert all(binding in found for binding in expected)
    for binding in bindings(PARAMETERS):
        assert holds(negate(And(conditions)), state, binding) == (binding not in expected)


def test_an_undefined_fluent_satisfies_no_comparison():
    state = State.of({}, [], {})
    assert not any(holds(Compare(Fluent("fuel"), c, 0), state) for c in ("<", "=", ">="))
