"""Setting up the quick engine for a job."""

from tracking_bringup.parameter_values import Values
from tracking_simulation import truth
from tracking_simulation.engines.episode import Episode
from tracking_simulation.engines.quick import networks
from tracking_simulation.engines.quick.stack import DirectStack
from tracking_simulation.engines.quick.world import QuickWorld
from tracking_simulation.job import Job
from tracking_util.errors import InputError

MODELLED = {"detector": ("fast",), "embedder": ("parts",), "model": ("compact", "classic")}


def check(values: Values) -> None:
    for name, ours in MODELLED.items():
        if (chosen := values["tracker"].get(name, ours[0])) not in ours:
            raise InputError(
                f"the quick engine draws no pictures, so it cannot run the {name} {chosen}; "
                "use --engine gazebo"
            )


def quick_episode(job: Job) -> Episode:
    scenario, values = job.scenario, truth.given(job.parameters, job.truth)
    tracker = {n: v for n, v in values["tracker"].items() if n.partition(".")[0] not in MODELLED}
    tracker["detector"] = f"{networks.__name__}:{networks.ModelledDetector.__name__}"
    tracker["embedder"] = f"{networks.__name__}:{networks.ModelledEmbedder.__name__}"
    networks.SCENARIO.set(scenario)
    stack = DirectStack(scenario, {**values, "tracker": tracker}, networks.ModelledGoturn())
    return Episode(scenario, QuickWorld(scenario, job.width), stack)
