"""Object novelties: a new item, and what it does."""

from planmend.domains.mutation.draft import Draft, Kind, scaled, tests_of
from planmend.domains.mutation.survey import UNKNOWN, Use
from planmend.domains.mutation.wording import Table, action_table, phrase, rule_table
from planmend.domains.rules import Gain


def obstacle(draft: Draft) -> str:
    item = draft.new_item()
    draft.make_solid(item)
    if draft.dice.chance():
        draft.litter(item, 18)
        return f"Blocks of {item} stand in the way"
    target = draft.dice.pick(draft.survey.placed)
    draft.place("surround", item, target, draft.dice.pick(([20, 40], [50, 80], 100)))
    return f"Blocks of {item} stand around {target}"


def hazard(draft: Draft) -> str:
    item, dice = draft.new_item(), draft.dice
    death = {"fatal": True, "reward": "death"}
    if dice.chance():
        draft.litter(item)
        draft.make_walkable(item)
        when, about = [f"here is {item}"], f"Stepping on {item} is fatal"
    else:
        area = dice.pick(("beside", "around", draft.survey.sides[0]))
        draft.place_some(item, dice.between(1, 3))
        when, about = [f"any {area} is {item}"], f"Ending a step with {item} {area} is fatal"
    if dice.chance(0.25):
        charm = draft.new_item()
        when.append(f"lacks {charm}")
        about += f" without {charm}, which is {draft.provide(charm)}"
    draft.after(name=f"killed-by-{item}", when=when, **death)
    return about


def trap(draft: Draft) -> str:
    use, item = draft.deed(), draft.new_item()
    area = draft.near(use)
    draft.litter(item, 8)
    draft.change(use.action, when=f"any {area} is {item}", fatal=True, reward="death")
    return f"{use.action} is fatal when any {area} is {item}"


def litter(draft: Draft) -> str:
    item = draft.new_item()
    draft.litter(item, 6)
    return f"Useless {item} is picked up {draft.pick_up(item)}"


def tool(draft: Draft) -> str:
    use, item = draft.deed(), draft.new_item()
    condition, state = draft.wield(item)
    if use.target and use.target != draft.world.empty and draft.dice.chance(0.3):
        draft.change(use.action, when=f"{use.cell} is {use.target}", require=condition)
        return f"{use.action} at {use.target} needs {item} {state}; it is {draft.provide(item)}"
    draft.change(use.action, require=condition)
    return f"{use.action} needs {item} {state}; it is {draft.provide(item)}"


def ingredient(draft: Draft) -> str:
    use, item = draft.deed(), draft.new_item()
    amount = draft.dice.between(1, 2)
    draft.change(use.action, do=f"lose {amount} {item}")
    way = draft.provide(item, amount * (3 * draft.survey.most_uses(use.action) // 2 + 1))
    return f"{use.action} also uses up {amount} {item}, which is {way}"


def stand_in(draft: Draft) -> str:
    """A new item does an old one's job, beside it or in its place."""
    survey, dice, item = draft.survey, draft.dice, draft.new_item()
    use = draft.one_use(u for u in survey.works if u.spent or u.target in survey.placed)
    if use.spent and (use.target not in survey.placed or dice.chance()):
        losses = (e for e in use.rule.effects if isinstance(e, Gain) and e.counter in use.spent)
        loss = dice.pick(effect for effect in losses if effect.amount < 0)
        amount = -loss.amount
        instead = {"drop": phrase(loss), "do": f"lose {amount} {item}"}
        draft.change(use.action, when=f"has {amount} {item}", **instead)
        way = draft.provide(item, amount)
        return f"{use.action} takes {item} in place of {loss.counter}; it is {way}"
    assert use.cell and use.target
    draft.place("replace", item, use.target, dice.pick((50, 100, 100)))
    if survey.is_solid(use.target):
        draft.make_solid(item)
    if survey.gatherers(UNKNOWN) and use.target in use.gained:
        recipe = {"uses": {item: 1}, "cost": draft.cheaper(use.rule.cost)}
        if f"Craft_{use.target}" not in draft.world.actions and dice.chance():
            draft.table("recipes")[use.target] = recipe
            return f"{item} grows in place of {use.target}, and can be crafted into it"
        yields = {"drop": [phrase(e) for e in use.yields], "do": f"gain 1 {use.target}"}
        draft.change(use.action, when=f"{use.cell} is {item}", **yields)
    else:
        twin = rule_table(use.rule, draft.world.actions[use.action][-1].cost)
        others = [test for test in twin["when"] if test not in tests_of(use.cell, [use.rule])]
        _put_first(draft, use, twin | {"name": item, "when": [f"{use.cell} is {item}", *others]})
    return f"{item} stands in for {use.target} in {use.action}"


def shell(draft: Draft) -> str:
    """An action must be repeated, and the cell shows how far it has come."""
    use = draft.one_use(use for use in draft.survey.works if use.target in draft.survey.placed)
    assert use.target
    item = draft.new_item()
    draft.place("replace", item, use.target, draft.dice.pick((100, 100, [50, 80])))
    if draft.survey.is_solid(use.target):
        draft.make_solid(item)
    _put_first(draft, use, {"when": f"{use.cell} is {item}", "do": f"set {use.cell} {use.target}"})
    return f"{item} covers {use.target}, until {use.action} is used on it once"


def cache(draft: Draft) -> str:
    item, good = draft.new_item(), draft.dice.pick(draft.survey.goods)
    gain = f"gain {draft.dice.between(1, 4)} {good}"
    draft.place_some(item, draft.dice.between(1, 2))
    if (gatherers := draft.survey.gatherers(UNKNOWN)) and draft.dice.chance():
        action, cell = draft.dice.pick(gatherers)
        draft.change(action, when=f"{cell} is {item}", do=gain)
        return f"With {action} at {item}, you {gain}"
    spot = draft.dice.pick(("here", draft.survey.sides[0]))
    if spot == "here":
        draft.make_walkable(item)
    opened = [f"set {spot} {draft.world.empty}", gain]
    draft.after(name=f"open-{item}", when=f"{spot} is {item}", do=opened)
    return f"When {spot} is {item}, it vanishes and you {gain}"


def booster(draft: Draft) -> str:
    use, item = draft.deed(), draft.new_item()
    condition, state = draft.wield(item)
    if use.yields and draft.dice.chance():
        factor = draft.dice.between(2, 3)
        draft.change(use.action, when=condition, scale=scaled(use, factor))
        benefit = f"yields {factor} times as much"
    else:
        cost = draft.cheaper(use.rule.cost)
        draft.change(use.action, when=condition, cost=cost)
        benefit = f"costs {cost:g}"
    return f"With {item} {state}, {use.action} {benefit}; it is {draft.provide(item)}"


def terrain(draft: Draft) -> str:
    item, usual = draft.new_item(), draft.one_use(draft.survey.moves).rule.cost
    cost = draft.dice.pick((draft.dearer, draft.dearer, draft.cheaper))(usual)
    draft.litter(item, 30)
    draft.make_walkable(item, cost=cost)
    return f"A step onto {item} costs {cost:g}"


def conveyor(draft: Draft) -> str:
    item, side = draft.new_item(), draft.dice.pick(draft.survey.sides)
    draft.litter(item, 18)
    draft.make_walkable(item)
    when = [f"here is {item}", f"{side} is {draft.world.empty}"]
    draft.after(name=f"slide-on-{item}", when=when, do=f"move {side}")
    return f"On {item}, you slide one cell {side} if it is free"


def door(draft: Draft) -> str:
    """A passage through what was solid, or a gate around what was open. Either may be locked."""
    survey, dice, item = draft.survey, draft.dice, draft.new_item()
    target = dice.pick(survey.placed)
    is_passage = survey.is_solid(target) and target not in {use.target for use in survey.works}
    if is_passage:
        draft.place("replace", item, target, dice.pick(([15, 25], [30, 50])))
    else:
        draft.place("surround", item, target)
    where = f"{item} {'replaces some' if is_passage else 'surrounds'} {target}"
    if is_passage and dice.chance():
        draft.make_walkable(item)
        return f"{where}, and can be walked through"
    key = draft.new_item()
    draft.make_walkable(item, [f"has {key}"])
    draft.make_solid(item, [f"lacks {key}"])
    return f"{where}, and can be entered with {key}, which is {draft.provide(key)}"


def suppressor(draft: Draft) -> str:
    use, item = draft.any_step(), draft.new_item()
    area = draft.near(use)
    draft.litter(item, 8)
    draft.change(use.action, when=f"any {area} is {item}", fails=True)
    return f"{use.action} fails when any {area} is {item}"


def station(draft: Draft) -> str:
    use, item = draft.one_use(draft.survey.works), draft.new_item()
    area = draft.dice.pick(("beside", "around"))
    if use.target in draft.survey.placed:
        draft.place("attach", item, use.target)
        area = "around"
    else:
        draft.place_some(item, draft.dice.between(1, 2))
    draft.change(use.action, require=f"any {area} is {item}")
    return f"{use.action} works only when any {area} is {item}"


def thief(draft: Draft) -> str:
    item, good = draft.new_item(), draft.dice.pick(draft.survey.goods)
    area = draft.dice.pick(("beside", "around"))
    draft.place_some(item, draft.dice.between(1, 3))
    draft.after(name=f"robbed-by-{item}", when=f"any {area} is {item}", do=f"lose 1 {good}")
    return f"Each step that ends with {item} {area} takes 1 {good}"


def _put_first(draft: Draft, use: Use, rule: Table) -> None:
    """Give an action one more rule. A change would touch each of those that it has."""
    table = action_table(draft.world.actions[use.action])
    draft.table("actions")[use.action] = table | {"rules": [rule, *table["rules"]]}


KINDS: dict[str, Kind] = {
    "obstacle": obstacle,
    "hazard": hazard,
    "trap": trap,
    "litter": litter,
    "tool": tool,
    "ingredient": ingredient,
    "stand-in": stand_in,
    "shell": shell,
    "cache": cache,
    "booster": booster,
    "terrain": terrain,
    "conveyor": conveyor,
    "door": door,
    "suppressor": suppressor,
    "station": station,
    "thief": thief,
}
