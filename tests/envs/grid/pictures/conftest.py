import numpy as np
import pytest

from planmend.domains.looks import Look
from planmend.envs.grid.scene import Scene


@pytest.fixture
def scene():
    looks = {
        "air": Look("."),
        "wall": Look("#", shape="bricks"),
        "tree_log": Look("T", shape="log"),
        "plank": Look("p", shape="planks"),
        "widget": Look("w"),
    }
    grid = np.array([[1, 1, 1, 1, 1], [1, 0, 0, 2, 1], [1, 4, 0, 0, 1], [1, 1, 1, 1, 1]], np.int16)
    return Scene("Workshop", looks, grid, (1, 2), "east", {"plank": 4}, steps=3, action="forward")
