import re

import cv2
import numpy as np
import pytest
import torch

from tracking_models.catalogue import WEIGHTS
from tracking_models.converters.graph import Graph, is_our_network
from tracking_models.session import Session
from tracking_training import holdout, loop, scores
from tracking_training.__main__ import train
from tracking_training.datasets.discovery import find_tracks
from tracking_training.datasets.tracks import Sighting, Track
from tracking_training.evaluation import clips
from tracking_training.export import restore
from tracking_training.recipes import RECIPES
from tracking_training.samples.augment import laplace_motion
from tracking_util.boxes import Box
from tracking_util.errors import InputError


@pytest.fixture(autouse=True)
def brief_scores(monkeypatch):
    monkeypatch.setattr(clips, "FRAMES", 8)
    monkeypatch.setattr(scores, "LOSS_BATCHES", 1)


def test_motion_has_the_papers_laplace_spreads():
    random, box = np.random.default_rng(0), Box(0, 0, 100, 50)
    moved = np.array([(*(b := laplace_motion(box, random)).centre, b.w) for _ in range(4000)])
    assert np.abs(moved[:, 0] - 50).mean() / 100 == pytest.approx(1 / 5, rel=0.08)
    assert np.abs(moved[:, 2] / 100 - 1).mean() == pytest.approx(1 / 15, rel=0.08)


@pytest.fixture
def people(tmp_path, astronaut):
    mask = np.zeros(astronaut.shape[:2], np.uint8)
    mask[30:500, 60:340] = 255
    files = {"rooms/a.png": astronaut}
    for name in "abcde":
        files |= {f"masked/images/{name}.jpg": astronaut, f"masked/masks/{name}.png": mask}
    for frame in range(15):
        image, moved = (np.roll(layer, 4 * frame, 1)[::2, ::2] for layer in (astronaut, mask))
        files[f"davis/JPEGImages/walk/{frame:02}.jpg"] = image
        files[f"davis/Annotations/walk/{frame:02}.png"] = moved
    files |= {f"crops/{i // 4}_{i}.png": astronaut[i : i + 128, i : i + 64] for i in range(128)}
    for name, pixels in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(tmp_path / name), pixels)
    return tmp_path


@pytest.mark.parametrize("network", RECIPES)
def test_a_short_run_writes_a_changed_model_of_the_same_kind(sequence, people, network, capsys):
    folders = {"identity": "crops", "detail": "masked", "edges": "masked"}
    folders["propagation"] = "davis"
    data = people / folders[network] if network in folders else sequence
    output = people / "mine.onnx"
    extras = ["--backgrounds", people / "rooms", "--cutouts", people / "masked", "--keep-all"]
    train(list(map(str, [data, "--network", network, "--steps", 2, "--output", output, *extras])))
    shipped = WEIGHTS / f"{RECIPES[network].weights}.onnx"
    assert Session(output).inputs == Session(shipped).inputs
    assert output.read_bytes() != shipped.read_bytes()
    assert is_our_network(output)
    assert not list(people.glob("*.checkpoint"))
    assert re.search(r"held-out \w+: \d+\.\d+ before, \d+\.\d+ after", capsys.readouterr().out)


def test_propagation_refuses_stills(people):
    with pytest.raises(InputError, match="needs videos with masks"):
        train([str(people / "masked"), "--network=propagation", f"--output={people}/mine.onnx"])


def test_a_fine_tune_that_does_harm_is_undone(sequence, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(RECIPES, "compact", RECIPES["compact"]._replace(rate=30.0))
    train([str(sequence), "--steps", "2", "--output", str(tmp_path / "mine.onnx")])
    printed = capsys.readouterr().out
    before, after = re.search(r"other objects: (\S+) before, (\S+) after", printed).groups()
    assert not float(after) > 0.9 * float(before)
    kept, shipped = RECIPES["compact"].network(), RECIPES["compact"].network()
    restore(kept, tmp_path / "mine.onnx")
    restore(shipped, WEIGHTS / "compact_goturn.onnx")
    assert all(map(torch.equal, kept.state_dict().values(), shipped.state_dict().values()))
    assert "none of the change is kept" in printed


def test_no_picture_is_both_trained_and_scored_on(sequence, people):
    tracks = find_tracks(sequence) + find_tracks(people / "masked")
    kept, held_out = holdout.split(tracks, 0.2, 0)
    assert [s.image.stem for s in held_out[0].sightings] == [str(n) for n in range(25, 31)]
    assert [len(track.sightings) for track in kept] == [24, 1, 1, 1, 1]
    assert holdout.split(tracks, 0, 0) == (tracks, [])


def test_with_enough_videos_whole_ones_are_held_out(tmp_path):
    box = Box(0, 0, 20, 20)
    tracks = [
        Track(
            f"{video}.{person}", [Sighting(tmp_path / str(video) / f"{n}.jpg", box) for n in "12"]
        )
        for video in range(5)
        for person in range(2)
    ]
    kept, (one, other) = holdout.split(tracks, 0.2, 0)
    assert (len(kept), one.sightings) == (8, other.sightings)


def test_weights_of_another_network_are_refused(sequence, tmp_path):
    start = WEIGHTS / "classic_goturn.onnx"
    with pytest.raises(InputError, match="this kind of network"):
        train([str(sequence), "--start", str(start), "--output", str(tmp_path / "a.onnx")])


def test_resuming_gives_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY", 5)

    def run(name, batches_left):
        torch.manual_seed(0)
        network, budget = torch.nn.Linear(3, 1), iter(range(batches_left))

        def batch(random):
            next(budget)
            return [random.random((4, 3), np.float32)]

        options = {
            "steps": 12,
            "rate": 0.1,
            "backbone_share": 1,
            "seed": 0,
            "checkpoint": tmp_path / name,
        }
        loop.fit(network, lambda x: network(x).square().mean(), batch, **options)
        return network.weight

    with pytest.raises(StopIteration):
        run("interrupted", 8)
    assert torch.equal(run("interrupted", 7), run("whole", 12))


def test_another_programs_network_is_not_replaced(sequence, tmp_path):
    (tmp_path / "theirs.onnx").write_bytes(Graph("theirs").serialised())
    with pytest.raises(InputError, match="not an earlier result"):
        train([str(sequence), "--output", str(tmp_path / "theirs.onnx")])
