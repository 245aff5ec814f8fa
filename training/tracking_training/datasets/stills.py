"""Boxes kept in one file to a picture: VOC-style XML and YOLO text."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import PIL.Image

from tracking_models.pictures import pictures_in
from tracking_training.datasets.sequences import numbers_by_line
from tracking_training.datasets.tracks import Sighting, Track
from tracking_util.boxes import Box
from tracking_util.errors import InputError

PICTURE_FOLDERS = ("JPEGImages", "Data", "images")  # VOC's, ILSVRC's and most others'


def _pictures_for(folder: Path) -> dict[str, Path]:
    """By stem: those beside the labels, or in the same place under a sibling picture folder."""
    candidates = [folder]
    for ancestor in (folder, *folder.parents):
        if ancestor.name.lower() in ("annotations", "labels"):
            below = folder.relative_to(ancestor)
            candidates += [ancestor.parent / name / below for name in PICTURE_FOLDERS]
            break
    return {p.stem: p for place in candidates if place.is_dir() for p in pictures_in(place)}


def _voc_objects(path: Path) -> Iterator[tuple[str | None, Box]]:
    try:
        for item in ElementTree.parse(path).getroot().findall("object"):
            left, top, right, bottom = (
                float(item.findtext(f"bndbox/{side}", f"no {side}"))
                for side in ("xmin", "ymin", "xmax", "ymax")
            )
            yield item.findtext("trackid"), Box.between(left - 1, top - 1, right, bottom)
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path} is not VOC-style XML: {error}") from None


def read_voc(folder: Path, files: list[Path]) -> Iterator[Track]:
    """Objects with a `trackid`, as in ILSVRC's videos, are joined across the folder's files."""
    pictures = _pictures_for(folder)
    moving = defaultdict(list)
    for path in files:
        for identity, box in _voc_objects(path):
            if path.stem not in pictures:
                places = ", ".join(PICTURE_FOLDERS)
                raise InputError(
                    f"{path} has no picture of the same name, beside it or in {places}"
                )
            sighting = Sighting(pictures[path.stem], box)
            if identity is None:
                yield Track(path.stem, [sighting])
            else:
                moving[identity].append(sighting)
    for identity, sightings in moving.items():
        yield Track(f"{folder.name}.{identity}", sightings)


def read_yolo(folder: Path) -> Iterator[Track]:
    """`labels/NAME.txt` beside `images/`: class, then centre and size as shares of the picture.

    A sixth number is the confidence of the model that made the label.
    """
    for stem, picture in _pictures_for(folder).items():
        labels = folder / f"{stem}.txt"
        with PIL.Image.open(picture) as opened:
            size = opened.size
        for row in numbers_by_line(labels) if labels.exists() else []:
            if len(row) in (5, 6):
                box = Box.around(*row[1:5])
            else:  # an outline
                box = Box.between(min(row[1::2]), min(row[2::2]), max(row[1::2]), max(row[2::2]))
            confidence = row[5] if len(row) == 6 else 1.0
            yield Track(stem, [Sighting(picture, box.scaled(*size), confidence=confidence)])
