"""How the registry finds this family."""

from planmend.domains.navigation.names import motion_of, parse_name, usual_names
from planmend.envs.family import Family
from planmend.envs.point.novelties import LEVELS, PHYSICAL

FAMILY = Family(
    "point",
    claims=lambda world, options: motion_of(world) == "point",
    env="planmend.envs.point.env:PointEnv",
    vector_env="planmend.envs.point.vector:PointVectorEnv",
    names=lambda: usual_names("point"),
    worlds=lambda: [{"name": n, "about": parse_name(n).about} for n in usual_names("point")],
    novelties=lambda: [
        {
            "name": name,
            "about": f"Point mass: {novelty.about}",
            "classes": ["attribute"],
            "types": ["detrimental"],
            "difficulties": list(LEVELS),
            "arguments": {novelty.amount: novelty.amounts[-1]},
        }
        for name, novelty in PHYSICAL.items()
    ],
)
