"""What the doctor says, and its check of the models."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tracking_bringup.parameter_values import Values, settings_from
from tracking_models import catalogue
from tracking_util.errors import InputError
from turtlebot_tracking.nodes.tracker_settings import TrackerSettings
from turtlebot_tracking.tracking.pipeline import Pipeline


class Finding(NamedTuple):
    text: str
    mend: str = ""  # empty if all is well

    def __str__(self) -> str:
        return f"WRONG {self.text}\n      mend: {self.mend}" if self.mend else f"ok    {self.text}"


def check_models(values: Values) -> Iterator[Finding]:
    try:
        provider = Pipeline(settings_from(TrackerSettings, values["tracker"])).provider
        yield Finding(f"the tracker's models load, on {provider}")
    except InputError as error:
        yield Finding(str(error), "correct the tracker's model and device, or install it again")
    for name in ("matting_detector", "matting_model", "matting_detail", "matting_edges"):
        if (own := values["matting"].get(name)) and not Path(own).expanduser().is_file():
            yield Finding(f"model {own} is missing", f"correct the parameter {name}")
    stock = (catalogue.SAM, catalogue.DETR, catalogue.POSE, catalogue.SELFIE)
    if not all(catalogue.onnx_path(source).exists() for source in stock):
        yield Finding(
            "matting will download its models when it is first used; to use it offline, first run "
            "`./run exec python -m tracking_models.prefetch`"
        )
