import cv2
import numpy as np
import pytest

from tracking_training.datasets.discovery import find_tracks
from tracking_training.datasets.sequences import numbers_by_line
from tracking_util.errors import InputError

XML = "<annotation>{}</annotation>"
SIDES = "<xmin>11</xmin><ymin>21</ymin><xmax>40</xmax><ymax>60</ymax>"
OBJECT = "<object>{}<bndbox>" + SIDES + "</bndbox></object>"


def picture(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), np.zeros((80, 100, 3), np.uint8))


@pytest.mark.parametrize("separator", [",", "\t", " ", ", ", ";"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_otb_counts_from_one_and_may_have_more_frames_than_boxes(sequence, separator, encoding):
    lines = [separator.join([str(101 + i), "121", "70", "70"]) for i in range(12)]
    (sequence / "groundtruth_rect.txt").write_text("\r\n".join(lines) + "\r\n\r\n", encoding)
    (track,) = find_tracks(sequence.parent)
    assert [s.box for s in track.sightings] == [(100 + i, 120, 70, 70) for i in range(12)]
    assert [s.image.stem for s in track.sightings] == [str(i + 1) for i in range(12)]


def test_vot_polygons_and_missing_targets(tmp_path):
    for index in range(2):
        picture(tmp_path / "color" / f"{index}.jpg")
    (tmp_path / "groundtruth.txt").write_text("10,20,30,10,40,30,20,40\n" + ",".join(["NaN"] * 8))
    seen, gone = find_tracks(tmp_path)[0].sightings
    assert seen.box == (10, 10, 30, 30)
    assert seen.corners == (10, 20, 30, 10, 40, 30, 20, 40)
    assert not gone.box.area


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3,4\n1,2,x,4", "line 2"),
        ("1,2,3", "3 numbers"),
        ("1,2,3,4\n" * 31, "31 boxes for only 30"),
    ],
)
def test_bad_labels_are_explained(sequence, text, message):
    (sequence / "groundtruth_rect.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        find_tracks(sequence)


def test_ilsvrc_videos_and_voc_stills(tmp_path):
    for name, extra in (
        ("clip/0", "<trackid>0</trackid>"),
        ("clip/1", "<trackid>0</trackid>"),
        ("a", ""),
    ):
        picture(tmp_path / "Data" / "VID" / f"{name}.JPEG")
        labels = tmp_path / "Annotations" / "VID" / f"{name}.xml"
        labels.parent.mkdir(parents=True, exist_ok=True)
        labels.write_text(XML.format(OBJECT.format(extra)))
    tracks = find_tracks(tmp_path)
    assert sorted(len(track.sightings) for track in tracks) == [1, 2]
    assert {s.box for track in tracks for s in track.sightings} == {(10, 20, 30, 40)}


def test_a_folder_without_labels_says_what_was_expected(tmp_path):
    with pytest.raises(InputError, match="OTB"):
        find_tracks(tmp_path)


def test_commas_between_semicolons_are_decimal(tmp_path):
    (tmp_path / "boxes.txt").write_text("1,5;2,5;30,5;40,5\n")
    assert numbers_by_line(tmp_path / "boxes.txt") == [[1.5, 2.5, 30.5, 40.5]]
