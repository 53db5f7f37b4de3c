import json
import subprocess
import zipfile

import pytest

from planmend.envs.puzzles import phyre
from planmend.envs.puzzles.catalogue import BUILT_IN, KEPT
from planmend.envs.puzzles.generating import flaw_of
from planmend.envs.puzzles.thrift import read_struct
from planmend.errors import InputError, LimitError
from planmend.puzzles import ball, box, find_puzzles, generate_puzzles, polygon, save_puzzles
from tests.puzzling import FLOOR, puzzle, shelf
from tests.support import DATA

SAMPLE = DATA / "formats" / "v1" / "puzzles.json"


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_tasks_pass_the_filter(name):
    puzzles = find_puzzles(name)
    assert len({each.scene for each in puzzles}) == 25
    assert not any(each.solves_itself for each in puzzles)
    assert flaw_of(puzzles[0], json.loads(KEPT.read_text())["tries"]) is None


def test_own_puzzles_are_generated_saved_and_found(tmp_path):
    puzzles = generate_puzzles(shelf, 2)
    save_puzzles(puzzles, tmp_path / "own.json")
    assert find_puzzles(tmp_path / "own.json") == puzzles == generate_puzzles(shelf, 2)
    assert find_puzzles(f"{tmp_path}/own.json:{puzzles[1].id}") == puzzles[1:]


def test_version_1_file_opens():
    first, second = find_puzzles(SAMPLE)
    assert (first.about, first.balls, second.balls) == (
        "Make the green ball touch the purple bar for 3 s", 1, 2,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("bodies", "message"),
    [
        (None, "40 were skipped"),
        ([FLOOR, ball("green", 50, 50, 5)], "40 solve themselves"),
        ([FLOOR, ball("green", 50, 7, 5)], "overlaps another"),
    ],
)
def test_a_hopeless_template_is_given_up_with_the_reason(bodies, message):
    with pytest.raises(LimitError, match=message):
        generate_puzzles(lambda rng: bodies, 1)


def test_trivial_and_unsolvable_layouts_are_flawed():
    perched = [FLOOR, box("black", 127, 5, 129, 40), ball("green", 128, 70, 30)]
    sealed = [box("purple", 0, 250, 256, 256), ball("green", 50, 5, 5)]
    flaws = [flaw_of(puzzle(bodies), 100) for bodies in (perched, sealed)]
    assert flaws == [
        "are solved by a tenth of all actions",
        "have under 3 stable solutions in 100 tries",
    ]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: [FLOOR], "draw 0: bodies: exactly one must be green"),
        (lambda: [FLOOR, "ball"], r"bodies\[2\]: must be a body"),
        (lambda: [ball("gren", 1, 1, 1)], "did you mean 'green'"),
        (lambda: [FLOOR, ball("green", float("nan"), 9, 5)], r"bodies\[2\]: its coordinates"),
        (lambda: [FLOOR, polygon("green", [(0, 0), (9, 0), (2, 2), (0, 9)])], "must be convex"),
    ],
)
def test_a_faulty_template_is_explained(draw, message):
    with pytest.raises(InputError, match=message):
        generate_puzzles(lambda rng: draw(), 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "reads version 1, not 2"),
        ('"version": 1,', '"version": 1', "not valid JSON"),
        ('"color"', '"colour"', r"puzzles\[1\].bodies\[1\]: unknown key 'colour'"),
        ('"diameter": 20', '"diameter": -20', r"bodies\[3\]: its diameter"),
        ('"x": 100', '"x": NaN', r"bodies\[2\].x"),
        ("ledge:b", "ledge:a", "is used 2 times"),
        ("ledge:a", "ledge", "must be TEMPLATE:NUMBER"),
    ],
)
def test_a_faulty_file_is_explained(old, new, message, tmp_path):
    (path := tmp_path / "bad.json").write_text(SAMPLE.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        find_puzzles(path)


def test_thrift_structs_are_read():
    data = b"\x0b\x00\x01\x00\x00\x00\x02hi\x0f\x00\x02\x0c\x00\x00\x00\x01"
    data += b"\x04\x00\x01\x3f\xf8\x00\x00\x00\x00\x00\x00\x08\x00\x07\xff\xff\xff\xfe\x00\x00"
    assert read_struct(data) == {1: "hi", 2: [{1: 1.5, 7: -2}]}


class TestImport:
    @pytest.fixture(autouse=True)
    def cache(self, tmp_path, monkeypatch):
        monkeypatch.setenv("PLANMEND_CACHE", str(tmp_path / "cache"))
        yield
        assert not list(tmp_path.glob("cache/*/*"))

    @pytest.mark.parametrize(
        ("members", "cut", "message"),
        [
            (list(phyre.MEMBERS), 0, "tasks.bin.lzma has the SHA-256"),
            (list(phyre.MEMBERS), 30, "damaged or cut short"),
            (["other"], 0, "has no task files"),
        ],
    )
    def test_a_wrong_wheel_leaves_nothing(self, members, cut, message, tmp_path):
        with zipfile.ZipFile(path := tmp_path / "phyre.whl", "w") as wheel:
            for name in members:
                wheel.writestr(f"phyre/data/generated_tasks/{name}", "something else")
        path.write_bytes(path.read_bytes()[: -cut or None])
        with pytest.raises(InputError, match=message):
            phyre.import_tasks(path)

    def test_a_failed_download_says_what_to_do(self, monkeypatch):
        failure = subprocess.CompletedProcess([], 1, "", "ERROR: no route\n")
        monkeypatch.setattr(subprocess, "run", lambda *_, **__: failure)
        with pytest.raises(InputError, match=r"\(ERROR: no route\); run `pip download"):
            phyre.import_tasks()

    def test_a_damaged_cache_is_named(self):
        phyre.archive_path().parent.mkdir(parents=True)
        phyre.archive_path().write_text("no archive")
        with pytest.raises(InputError, match="is damaged; run"):
            find_puzzles("00000")
        phyre.archive_path().unlink()
