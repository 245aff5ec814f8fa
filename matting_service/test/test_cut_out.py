import numpy as np
import pillow_heif
import pytest
from PIL import Image

from matting_service import cut_out, networks
from matting_service.api import Keywords
from matting_service.commands import arguments
from matting_service.pictures.photos import read_photo
from matting_service.pictures.profiles import converted, profile_for

QUICK = {"box": (10, 8, 172, 248), "method": "quick", "threads": 1}


@pytest.fixture
def rgb(astronaut):
    return astronaut[::2, ::2, ::-1]


def test_it_takes_every_option_of_the_command():
    assert Keywords.__optional_keys__ == vars(arguments.parse(["a.jpg"])).keys() - {"source"}


def test_each_kind_of_picture_gives_its_own_kind_with_the_same_pixels(rgb, tmp_path, monkeypatch):
    rgba = cut_out(rgb, **QUICK)
    solid = rgba[..., 3] == 255
    assert 0.3 < solid.mean() < 0.7
    assert (rgba[solid][:, :3] == rgb[solid]).all()
    monkeypatch.setattr(networks, "Sam", None)  # the models are not loaded again
    assert (cut_out(rgb[..., ::-1], channels="bgr", **QUICK) == rgba[..., [2, 1, 0, 3]]).all()
    turned = Image.fromarray(np.rot90(rgb))
    turned.getexif()[0x0112] = 6
    assert (np.asarray(cut_out(turned, **QUICK)) == rgba).all()
    Image.fromarray(rgb).save(tmp_path / "-a.png")
    monkeypatch.chdir(tmp_path)
    assert (np.asarray(Image.open(cut_out("-a.png", **QUICK))) == rgba).all()


def test_backgrounds_and_masks(rgb):
    mask = cut_out(rgb, format="mask", **QUICK)
    assert (cut_out(rgb, background=(200, 0, 9), **QUICK)[mask == 0] == (200, 0, 9)).all()
    detail = [
        np.diff(cut_out(rgb, blur=b, **QUICK)[:100, 180:] * 1.0, axis=1).std() for b in (0.2, 1, 5)
    ]
    assert detail[0] > 1.3 * detail[1] > 1.7 * detail[2]
    half = (mask > 127) & (np.arange(256) < 100)
    assert not cut_out(rgb, mask=half, format="mask", **QUICK)[:, 130:].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subject": "me"}, "invalid choice: 'me'"),
        ({"blur": 50}, "from 0.1 to 10"),
        ({"blur": 2, "background": "red"}, "--background blur"),
        ({"output": "a.png"}, "only for a source that is a file"),
        ({"box": (1, 2, 3)}, "x,y,w,h"),
    ],
)
def test_bad_options_are_value_errors(rgb, options, message):
    with pytest.raises(ValueError, match=message):
        cut_out(rgb, **options)


def test_a_heic_that_states_display_p3_by_number_keeps_its_colours(rgb, tmp_path):
    stated = {"color_primaries": 12, "transfer_characteristics": 13, "matrix_coefficients": 6}
    pillow_heif.from_pillow(Image.fromarray(rgb)).save(tmp_path / "a.heic", **stated)
    Image.new("RGB", (9, 9), "red").save(tmp_path / "red.png")
    for background in ("red", tmp_path / "red.png"):
        result = read_photo(cut_out(tmp_path / "a.heic", background=background, **QUICK))
        assert result.image[20, 230, ::-1].tolist() == pytest.approx([234, 51, 35], abs=1)
        shown = converted(result.image, result.profile, None)
        assert shown[20, 230, ::-1].tolist() == pytest.approx([255, 0, 0], abs=4)


def test_a_background_in_another_profile_is_converted(rgb, tmp_path):
    Image.new("RGB", (9, 9), (234, 51, 35)).save(tmp_path / "red.png", icc_profile=profile_for(12))
    result = cut_out(rgb, background=tmp_path / "red.png", **QUICK)
    assert result[20, 230].tolist() == pytest.approx([255, 0, 0], abs=4)
