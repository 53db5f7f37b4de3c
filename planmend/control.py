"""The names for composing control tasks. docs/control.md explains them."""

from planmend.envs.control.curriculum import Curriculum
from planmend.envs.control.loading import load_task
from planmend.envs.control.sharing import Controller, share
from planmend.mechanics.goals import AtLeast, Goal
from planmend.mechanics.parts import Motor, Object, Sensor, System, Transition, Variable
from planmend.mechanics.task import Task

__all__ = [
    "AtLeast",
    "Controller",
    "Curriculum",
    "Goal",
    "Motor",
    "Object",
    "Sensor",
    "System",
    "Task",
    "Transition",
    "Variable",
    "load_task",
    "share",
]
