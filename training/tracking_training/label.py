"""Model-label the people in a folder of photos with DETR, as training data for the detector."""

import argparse
import sys
from pathlib import Path

from tqdm import tqdm

from tracking_models.detection.detr import DetrDetector
from tracking_models.pictures import pictures_in, read_frame
from tracking_util.commands import exit_status
from tracking_util.errors import InputError
from tracking_util.files import replacing

LEAST_CONFIDENCE = 0.3  # unsure boxes are kept, so that training does not call them background


def label(words: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds images/; labels/ is written beside it")
    folder = parser.parse_args(words).folder
    pictures = pictures_in(folder / "images")
    if not pictures:
        raise InputError(f"{folder / 'images'} holds no pictures")
    detector = DetrDetector(pixels=448 * 384, least=LEAST_CONFIDENCE)
    for picture in tqdm(pictures, "labelling", mininterval=1):
        labels = folder / "labels" / f"{picture.stem}.txt"
        if labels.exists():
            continue
        image, lines = read_frame(picture), []
        for person in detector.detect(image):
            box = person.box.scaled(1 / image.shape[1], 1 / image.shape[0])
            numbers = (*box.centre, box.w, box.h, person.score)
            lines.append(f"0 {' '.join(f'{number:.4f}' for number in numbers)}\n")
        with replacing(labels) as partial:
            partial.write_text("".join(lines))


if __name__ == "__main__":
    sys.exit(exit_status(lambda: label(sys.argv[1:])))
