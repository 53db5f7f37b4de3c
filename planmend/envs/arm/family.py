"""How the registry finds this family."""

from planmend.domains.navigation.names import motion_of, usual_names
from planmend.envs.arm.novelties import NOVELTIES
from planmend.envs.arm.tasks import TASKS
from planmend.envs.family import Family

FAMILY = Family(
    "arm",
    claims=lambda world, options: motion_of(world) == "arm",
    env="planmend.envs.arm.env:ArmEnv",
    names=lambda: usual_names("arm"),
    worlds=lambda: [
        {"name": f"Fetch{name.title()}", "about": f"{task.about} (needs the fetch extra)"}
        for name, task in TASKS.items()
    ],
    novelties=lambda: [
        {
            "name": name,
            "about": f"Fetch{novelty.task.title()}: {novelty.about}",
            "classes": ["action"],
            "types": ["detrimental"],
            "difficulties": [],
            "arguments": {},
        }
        for name, novelty in NOVELTIES.items()
    ],
)
