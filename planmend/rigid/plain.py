"""The stepper on pymunk's public interface, for where the compiled one cannot run."""

from typing import Any

import pymunk

from planmend.rigid import physics as p
from planmend.rigid import tables as t
from planmend.rigid.scene import Floats
from planmend.rigid.tables import Tables, Whole


class _Run:
    def __init__(self, tables: Tables) -> None:
        self.tables, self.step, self.touches = tables, 0, 0
        self.goal = sorted(tables.goal[:2].tolist())
        self.log: list[tuple[int, int, int, int]] = []
        self.owners: dict[pymunk.Shape, int] = {}
        self.space = space = pymunk.Space()
        space.gravity = tables.constants[t.WIND], -tables.constants[t.GRAVITY]
        space.iterations = p.ITERATIONS
        space.collision_slop, space.collision_bias = p.SLOP, p.BIAS
        space.sleep_time_threshold, space.idle_speed_threshold = p.SLEEP_SECONDS, p.SLEEP_SPEED
        space.on_collision(begin=self._begin, separate=self._separate)
        self.bodies = [self._add_body(*row) for row in tables.movers.tolist()]
        for row in tables.shapes.tolist():
            self._add_shape(*row)

    def _add_body(
        self, x: float, y: float, angle: float, mass: float, moment: float, cx: float, cy: float
    ) -> pymunk.Body:
        body = pymunk.Body(mass, moment)
        body.center_of_gravity, body.angle, body.position = (cx, cy), angle, (x, y)
        self.space.add(body)
        return body

    def _add_shape(self, owner: int, mover: int, first: int, count: int) -> None:
        body = self.space.static_body if mover < 0 else self.bodies[mover]
        points = [(x, y) for x, y in self.tables.points[first : first + (count or 2)].tolist()]
        shape = (
            pymunk.Poly(body, points, radius=p.SKIN)
            if count
            else pymunk.Circle(body, points[1][0], points[0])
        )
        shape.friction, shape.elasticity = self.tables.constants[[t.FRICTION, t.BOUNCE]].tolist()
        self.owners[shape] = owner
        self.space.add(shape)

    def _note(self, arbiter: pymunk.Arbiter, change: int) -> None:
        first, second = pair = sorted(self.owners[shape] for shape in arbiter.shapes)
        self.touches += change * (pair == self.goal)
        self.log.append((self.step, first, second, change))

    def _begin(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: Any) -> None:
        self._note(arbiter, 1)
        point = arbiter.contact_point_set.points[0].point_a
        a, b = (body.velocity_at_world_point(point) for body in arbiter.bodies)
        if (a - b).dot(arbiter.normal) < p.SLOW_IMPACT:
            arbiter.restitution = 0.0

    def _separate(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: Any) -> None:
        self._note(arbiter, -1)

    def is_touching(self) -> bool:
        reach, (green, other) = self.tables.constants[t.GOAL_REACH], self.tables.goal[2:]
        if reach == 0:
            return self.touches > 0
        ax, ay = self.bodies[green].position
        bx, by = self.bodies[other].position if other >= 0 else self.tables.fixed_goal
        return bool((ax - bx) * (ax - bx) + (ay - by) * (ay - by) < (reach + p.CIRCLE_GAP) ** 2)


def run(tables: Tables, steps: int, hold: int, poses: Floats, log: Whole) -> tuple[int, int, int]:
    """Step until the goal's bodies have touched for `hold` steps, all sleep, or `steps` are taken.

    Poses are written from row 1 on. With no room for them, it also stops once a touch that
    began now would be too late. Contacts are logged as step, two bodies, and 1 or -1.

    Returns:
        The steps taken, for how many of the last the goal's bodies touched, and the number
        of contacts, which may be more than the log holds.
    """
    world = _Run(tables)
    streak = 0
    while world.step < steps and streak < hold:
        world.step += 1
        world.space.step(p.STEP)
        streak = streak + 1 if world.is_touching() else 0
        if len(poses):
            poses[world.step] = [(*body.position, body.angle) for body in world.bodies]
        elif steps - world.step < hold - streak:
            break
        if all(body.is_sleeping for body in world.bodies):
            break
    # Freeing the space ends its contacts, which must not call back into a collected object.
    world.space.on_collision(begin=pymunk.empty_callback, separate=pymunk.empty_callback)
    if kept := world.log[: len(log)]:
        log[: len(kept)] = kept
    return world.step, streak, len(world.log)
