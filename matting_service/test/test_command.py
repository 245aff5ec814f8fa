import cv2
import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from matting_service.commands.matte import matte_files
from tracking_models.catalogue import WEIGHTS
from tracking_models.converters.graph import Graph
from tracking_util.errors import InputError


def matte(*words):
    return matte_files([*map(str, words), "--box", "10,8,172,248", "--method", "quick"])


@pytest.fixture
def photos(tmp_path, astronaut):
    (folder := tmp_path / "photos" / "trip").mkdir(parents=True)
    for name in ("a.jpg", "a.png", "trip/ü.JPG"):
        Image.fromarray(astronaut[::2, ::2, ::-1]).save(folder.parent / name)
    (folder / "notes.txt").write_text("not a picture")
    return folder.parent


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_folder_with_twins_subfolders_and_a_bad_picture(photos, tmp_path, capsys):
    (photos / "0 bad.jpg").write_bytes(b"")
    assert matte(photos, "--output", tmp_path / "out") == 1
    assert "0 bad.jpg: not a JPEG" in capsys.readouterr().err
    assert listing(tmp_path / "out") == ["a.jpg.png", "a.png.png", "trip/ü.png"]


def test_results_inside_the_folder_are_not_taken_for_inputs(photos):
    for _ in range(2):
        assert matte(photos, "--output", photos / "out") == 0
    assert len(listing(photos / "out")) == 3


@pytest.mark.parametrize("output", ["a.png", ".", "link.png"])
def test_an_input_is_never_overwritten(photos, output):
    (photos / "link.png").symlink_to(photos / "a.png")
    before = (photos / "a.png").read_bytes()
    with pytest.raises(InputError, match="is an input"):
        matte(photos / "a.png", "--output", photos / output)
    assert (photos / "a.png").read_bytes() == before


def test_nor_is_an_original_that_happens_to_have_the_results_name(photos):
    with pytest.raises(InputError, match="not an earlier result"):
        matte(photos / "a.jpg", "--output", photos)


def test_a_png_that_is_named_as_the_output_needs_overwrite_unless_it_is_ours(photos):
    words = photos / "a.jpg", "--output", photos / "a.png"
    with pytest.raises(InputError, match="add --overwrite"):
        matte(*words)
    assert matte(*words, "--overwrite") == matte(*words) == 0
    (mark := PngInfo()).add_text("Software", "matting_service")  # as release 0.1 wrote it
    Image.new("RGB", (9, 9)).save(photos / "a.png", pnginfo=mark)
    assert matte(*words) == 0


def test_the_formats(photos, tmp_path):
    def result(*options):
        assert matte(photos / "a.png", "--output", tmp_path / "r.png", *options) == 0
        return cv2.imread(str(tmp_path / "r.png"), cv2.IMREAD_UNCHANGED)

    cutout, mask = result(), result("--format", "mask")
    assert (cutout[..., 3] == mask).all()
    assert (cutout[mask == 255][:, :3] == cv2.imread(str(photos / "a.png"))[mask == 255]).all()
    assert not cutout[mask == 0].any()
    assert (result("--background", "#ff0000")[mask == 0] == (0, 0, 255)).all()
    assert result("--crop").shape[1::-1] == cv2.boundingRect(mask)[2:]
    assert result("--format", "sheet").shape[1] > 1500


def test_existing_transparency_is_kept(photos, tmp_path):
    pixels = cv2.cvtColor(cv2.imread(str(photos / "a.png")), cv2.COLOR_BGR2BGRA)
    pixels[200:, :, 3] = 0
    cv2.imwrite(str(photos / "a.png"), pixels)
    matte(photos / "a.png", "--output", tmp_path / "r.png", "--format", "mask")
    mask = cv2.imread(str(tmp_path / "r.png"), 0)
    assert mask[60, 112] == 255
    assert not mask[200:].any()


def test_a_mask_of_another_size_is_explained(photos, tmp_path, capsys):
    cv2.imwrite(str(tmp_path / "m.png"), np.zeros((10, 20), np.uint8))
    assert (
        matte(photos / "a.png", "--output", tmp_path / "r.png", "--mask", tmp_path / "m.png") == 1
    )
    assert "the mask is 20x10, but the picture is 256x256" in capsys.readouterr().err


def test_whatever_looks_like_a_picture_is_done_or_reported(tmp_path, astronaut, capsys):
    (folder := tmp_path / "phone").mkdir()
    picture = Image.fromarray(astronaut[::2, ::2, ::-1])
    picture.save(folder / "a.heic")
    picture.save(folder / "no suffix", "JPEG")
    picture.save(folder / "moving.gif", append_images=[picture.rotate(5)])
    for name in ("raw.CR3", "drawing.svg", "clip.mov"):
        (folder / name).write_bytes(b"something else")
    (folder / "gone.jpg").symlink_to(tmp_path / "nowhere")
    assert matte(folder) == 1
    assert listing(tmp_path / "phone-cutouts") == ["a.png", "moving.png", "no suffix.png"]
    said = capsys.readouterr().err
    assert all(
        f"{name}: " in said
        for name in ("raw.CR3", "drawing.svg", "clip.mov", "gone.jpg", "moving.gif")
    )


def test_backgrounds_and_other_types(photos, tmp_path):
    def result(name, *options):
        assert matte(photos / "a.png", "--output", tmp_path / name, *options) == 0
        return cv2.imread(str(tmp_path / name), cv2.IMREAD_UNCHANGED).astype(int)

    original, mask = cv2.imread(str(photos / "a.png")), result("r.webp")[..., 3]
    Image.new("RGB", (50, 20), (0, 0, 250)).save(tmp_path / "sea.png")
    assert result("r.jpg", "--background", tmp_path / "sea.png")[20, 230] == pytest.approx(
        [250, 0, 0], abs=3
    )
    blurred = result("r.png", "--background", "blur")
    assert (blurred[mask == 255] == original[mask == 255]).all()
    assert (
        np.diff(blurred[:100, 180:], axis=1).std()
        < 0.4 * np.diff(np.int16(original[:100, 180:]), axis=1).std()
    )
    assert matte(photos / "a.png", "--output", tmp_path / "r.jpg", "--format", "mask") == 0  # ours


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--output", "new.jpg"], "no transparency"),
        (["--output", "a.jpg", "--background", "white"], "not an earlier result"),
        (["--output", "a.jpg", "--background", "a.jpg"], "is an input"),
        (["--background", "whit"], "not `blur`, a picture that exists, or a colour"),
        (["--output", "new.webm"], "must end in .png"),
        (["--detail", WEIGHTS / "matting_edges.onnx"], "--network detail"),
        (["--edges", WEIGHTS / "matting_detail.onnx"], "--network edges"),
        (["--propagation", WEIGHTS / "matting_detail.onnx"], "--network propagation"),
    ],
)
def test_what_cannot_work_is_refused_first(photos, monkeypatch, words, message):
    monkeypatch.chdir(photos)
    with pytest.raises(InputError, match=message):
        matte("a.png", *words)


def test_ones_own_networks_are_used(photos, tmp_path):
    graph = Graph("nobody")
    graph.input("pixel_values", [1, 4, "h", "w"])
    graph.output(
        "alphas",
        graph.op("ReduceMax", graph.op("Mul", "pixel_values", 0.0), axes=[1]),
        [1, 1, "h", "w"],
    )
    (tmp_path / "vitmatte.onnx").write_bytes(graph.serialised())

    def area(*options):
        assert (
            matte(photos / "a.png", "--output", tmp_path / "r.png", "--format", "mask", *options)
            == 0
        )
        return cv2.imread(str(tmp_path / "r.png"), 0).mean()

    own = ["--detail", WEIGHTS / "matting_detail.onnx", "--edges", WEIGHTS / "matting_edges.onnx"]
    assert 0 < area("--edges", tmp_path / "vitmatte.onnx") < 0.9 * area(*own)
