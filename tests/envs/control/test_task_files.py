import pytest

import planmend
from planmend import InputError
from planmend.control import Object, load_task
from tests.support import DATA, ROOT

DRAG_RACE = (DATA / "formats" / "v1" / "drag-race.toml").read_text()


def test_parts_take_parameters_and_bring_their_goals():
    task = load_task(ROOT / "examples" / "crane.toml", reach=60)
    assert task.named(Object)["y.body"].bounds == (0, 60)
    assert task.required == ["lifted"]
    assert (task.goals[1].name, task.goals[1].of, task.goals[1].target) == (
        "y.there",
        "y.body",
        "y.stop",
    )


def test_parts_are_included_and_copied(tmp_path):
    (tmp_path / "kit.toml").write_text(
        "[parts.lane]\nparameters.weight = 1\nobjects.car.mass = 'weight'\n"
        "motors.motor.drives = 'car'\n"
        "goals.home = { of = 'car', target = '10 * index', tolerance = 1 }"
    )
    (tmp_path / "race.toml").write_text(
        "include = 'kit.toml'\nparameters.lanes = 2\n"
        "systems.lane = { use = 'lane', copies = 'lanes', with.weight = 'index ** 2' }"
    )
    task = planmend.make(tmp_path / "race.toml", lanes=3).task
    assert [car.mass for car in task.named(Object).values()] == [1, 4, 9]
    assert [goal.target for goal in task.goals] == [10, 20, 30]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mass = 5", "mass = 0", r"objects\.cart: mass must be above 0"),
        ("mass = 5", "mas = 5", r"objects\.cart: unknown key 'mas'; did you mean 'mass'"),
        ("mass = 5", "mass = 'heavy'", r"objects\.cart\.mass: unknown name 'heavy'"),
        ("mass = 5", "mass = '1 / 0'", "mass must be a finite number"),
        ("mass = 5", "mass = 5,", "not valid TOML.*line 8"),
        ("[0, 150]", "[150, 0]", "bounds are reversed"),
        ("tolerance = 5", "", r"goals\.finish\.tolerance: this key is missing"),
        ("tolerance = 5", "tolerance = 5\nafter = 'finish'", "cycle: finish -> finish"),
        ('of = "cart"', 'of = "kart"', "goal finish: unknown name 'kart'; did you mean 'cart'"),
        ("[objects.cart]", "[[objects]]", "objects: must be a table by name"),
        ("version = 1", "version = 2", "reads version 1"),
        ("version = 1", "parts.a.systems.b.use = 'a'\nsystems.c.use = 'a'", "part a uses itself"),
        ("version = 1", "include = 'gone.toml'", "not a file beside this one"),
        ("version = 1", "systems.c.copies = 1000000000", "PLANMEND_MAX_PARTS"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, monkeypatch, old, new, message):
    monkeypatch.setenv("PLANMEND_MAX_PARTS", "100")
    path = tmp_path / "task.toml"
    path.write_text(DRAG_RACE.replace(old, new))
    with pytest.raises(InputError, match=rf"task\.toml: .*{message}"):
        planmend.make(path)
