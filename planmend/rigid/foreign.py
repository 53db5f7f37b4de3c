"""Lets compiled code call the C functions inside pymunk, which are not its public interface."""

import platform
import sys
from enum import IntEnum
from typing import Any, cast

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

from planmend.rigid.tables import Whole

SIGNATURES = {
    # The result, then the arguments: w a pointer or an integer, d a double, v a vector, - nothing.
    "cpSpaceNew": "w",
    "cpSpaceFree": "-w",
    "cpSpaceStep": "-wd",
    "cpSpaceSetGravity": "-wv",
    "cpSpaceSetIterations": "-ww",
    "cpSpaceSetCollisionSlop": "-wd",
    "cpSpaceSetCollisionBias": "-wd",
    "cpSpaceSetSleepTimeThreshold": "-wd",
    "cpSpaceSetIdleSpeedThreshold": "-wd",
    "cpSpaceGetStaticBody": "ww",
    "cpSpaceAddBody": "www",
    "cpSpaceAddShape": "www",
    "cpSpaceAddCollisionHandler": "wwww",
    "cpBodyNew": "wdd",
    "cpBodyFree": "-w",
    "cpBodySetCenterOfGravity": "-wv",
    "cpBodySetAngle": "-wd",
    "cpBodySetPosition": "-wv",
    "cpBodyGetPosition": "vw",
    "cpBodyGetAngle": "dw",
    "cpBodyGetVelocityAtWorldPoint": "vwv",
    "cpBodyIsSleeping": "ww",
    "cpCircleShapeNew": "wwdv",
    "cpPolyShapeNewRaw": "wwwwd",
    "cpShapeFree": "-w",
    "cpShapeSetFriction": "-wd",
    "cpShapeSetElasticity": "-wd",
    "cpShapeSetUserData": "-ww",
    "cpShapeGetUserData": "ww",
    "cpShapeGetBody": "ww",
    "cpArbiterGetShapes": "-www",
    "cpArbiterGetNormal": "vw",
    "cpArbiterGetPointA": "vww",
    "cpArbiterSetRestitution": "-wd",
}
C = cast(Any, IntEnum)("C", list(SIGNATURES), start=0, module=__name__)
"""Each function's place in `addresses()`."""
HANDLER_SLOTS = {"beginFunc": 2, "separateFunc": 5, "userData": 6}
"""Where a collision handler keeps these, in words."""


def addresses() -> Whole | None:
    """Return the functions' addresses, or nothing if they cannot be called as we expect."""
    # On these platforms a vector travels as two doubles would. Windows passes it by reference.
    if sys.platform == "win32" or platform.machine() not in ("x86_64", "aarch64", "arm64"):
        return None
    try:
        from pymunk._chipmunk import ffi, lib  # type: ignore[import-not-found]

        functions = [ffi.addressof(lib, name) for name in SIGNATURES]
        slots = {name: ffi.offsetof("cpCollisionHandler", name) / 8 for name in HANDLER_SLOTS}
        types_ = [ffi.typeof(function) for function in functions]
    except (ImportError, AttributeError, KeyError, TypeError):
        return None
    letters = {"void": "-", "double": "d", "struct cpVect": "v", "cpVect": "v"}
    found = ["".join(letters.get(t.cname, "w") for t in (f.result, *f.args)) for f in types_]
    if found != list(SIGNATURES.values()) or slots != HANDLER_SLOTS or ffi.sizeof("void *") != 8:
        return None
    return np.array([int(ffi.cast("intptr_t", function)) for function in functions], np.int64)


def _caller(result: Any, returned: Any) -> Any:
    """Make `call(address, (arguments...))` for functions with one kind of result."""

    @intrinsic  # type: ignore[untyped-decorator]
    def call(_: Any, address: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            values = [builder.extract_value(given[1], i) for i in range(len(arguments))]
            kind = ir.FunctionType(returned, [value.type for value in values])
            value = builder.call(builder.inttoptr(given[0], kind.as_pointer()), values)
            if isinstance(result, types.UniTuple):
                parts = [builder.extract_value(value, i) for i in range(2)]
                return context.make_tuple(builder, result, parts)
            return context.get_dummy_value() if result == types.none else value

        return result(address, arguments), generate

    return call


do = _caller(types.none, ir.VoidType())
word = _caller(types.int64, ir.IntType(64))
flag = _caller(types.uint8, ir.IntType(8))
real = _caller(types.float64, ir.DoubleType())
vector = _caller(types.UniTuple(types.float64, 2), ir.LiteralStructType([ir.DoubleType()] * 2))


@intrinsic  # type: ignore[untyped-decorator]
def pointer(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.inttoptr(given[0], ir.IntType(64).as_pointer())

    return types.CPointer(types.int64)(address), generate
