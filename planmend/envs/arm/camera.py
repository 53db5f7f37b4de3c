"""Pictures of the arm: MuJoCo's own, or a plan of the table where there is no OpenGL."""

import atexit
import os
import sys
import warnings
import weakref
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np
from PIL import Image

from planmend.envs.arm.simulator import GRIPPER, OBJECT, Simulator, load_mujoco
from planmend.envs.arm.tasks import REACHED, TASKS, Task

SIDE = 480
_MOST_GEOMS = 200
_PLAN_SPAN = 1.3
"""The metres that the plan of the table covers."""


class Camera:
    """It draws snapshots in a simulator of its own. A copy has no OpenGL context yet."""

    def __init__(self) -> None:
        self._simulator: Simulator | None = None
        self._gl: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Camera, ()

    def picture(self, task: Task, snapshot: Mapping[str, Any]) -> Image.Image:
        if self._simulator is None:
            self._simulator = Simulator(TASKS[task.name])
            self._open(self._simulator.model)
        self._simulator.restore(snapshot["positions"], snapshot["velocities"])
        target = np.array(snapshot["target"])
        draw = _plan_of_table if self._gl is None else self._photograph
        return draw(self._simulator, target)

    def _open(self, model: Any) -> None:
        mujoco = load_mujoco()
        model.vis.global_.offwidth = model.vis.global_.offheight = SIDE
        try:
            gl = _context_class()(SIDE, SIDE)
            gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        except Exception as error:  # Each backend has its own error for a missing library.
            warnings.warn(
                f"no OpenGL ({error}), so the arm is drawn as a plan of the table. On Debian, "
                "install libegl1, libegl-mesa0 and libgl1-mesa-dri",
                RuntimeWarning,
                stacklevel=4,
            )
            return
        self._gl, self._scene = gl, mujoco.MjvScene(model, _MOST_GEOMS)
        self._free = weakref.finalize(self, _free, gl, self._context)
        atexit.register(self._free)  # It must run before MuJoCo's own handler closes EGL.
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = False
        self._scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        model.geom_rgba[model.geom_bodyid == model.body("robot0:mocap").id, 3] = 0

    def _photograph(self, simulator: Simulator, target: Any) -> Image.Image:
        mujoco, model, data = load_mujoco(), simulator.model, simulator.data
        mujoco.mj_camlight(model, data)
        data.site("target0").xpos[:] = target
        view = mujoco.MjvCamera()
        view.lookat[:] = (1.2, 0.75, 0.55)
        view.distance, view.azimuth, view.elevation = 1.9, 132, -22
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, data, mujoco.MjvOption(), None, view, everything, self._scene)
        self._gl.make_current()
        area, pixels = mujoco.MjrRect(0, 0, SIDE, SIDE), np.empty((SIDE, SIDE, 3), np.uint8)
        mujoco.mjr_render(area, self._scene, self._context)
        mujoco.mjr_readPixels(pixels, None, area, self._context)
        return Image.fromarray(pixels[::-1])

    def close(self) -> None:
        if self._gl is not None:
            self._free()
        self._simulator = self._gl = None


def _context_class() -> Any:
    """MuJoCo's default needs a display, so without one EGL stands in."""
    is_headless = sys.platform == "linux" and not os.environ.get("DISPLAY")
    use_egl = is_headless and not os.environ.get("MUJOCO_GL")
    return import_module("mujoco.egl" if use_egl else "mujoco").GLContext


def _free(gl: Any, context: Any) -> None:
    # Whichever context is current would lose its own buffers otherwise.
    gl.make_current()
    context.free()
    gl.free()


def _plan_of_table(simulator: Simulator, target: Any) -> Image.Image:
    from planmend.envs.grid.pictures.colors import BLUE, FLOOR, INK, RED, RULE
    from planmend.envs.grid.pictures.pen import Pen

    table = simulator.model.body("table0")
    scale = 100 / _PLAN_SPAN
    across, along = simulator.model.geom_size[table.geomadr[0], :2] * scale
    pen = Pen(SIDE)
    pen.fill(RULE)
    pen.box(50 - across, 50 - along, 50 + across, 50 + along, FLOOR)
    seen = simulator.observe(target)
    marks = [(target, REACHED, RED), (seen[OBJECT], 0.025, INK), (seen[GRIPPER], 0.015, BLUE)]
    for place, radius, color in marks:
        if len(place):
            x, y, _ = (place - table.pos) * scale
            pen.disc(50 + x, 50 - y, radius * scale, color)
    return pen.picture().convert("RGB")
