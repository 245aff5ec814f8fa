"""Fill the model cache, so that it works offline or can be copied to a robot."""

import sys

from tracking_models import catalogue, segmenters
from tracking_models.detection.detr import DetrDetector
from tracking_models.sam import Sam
from tracking_util.commands import exit_status


def prefetch() -> None:
    for load in (Sam, DetrDetector, segmenters.pose, segmenters.selfie):
        load()
    print(f"The models are in {catalogue.cache_folder()}")


if __name__ == "__main__":
    sys.exit(exit_status(prefetch))
