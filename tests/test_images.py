import os

import numpy as np
import PIL.Image
import pytest
from helpers import encoded

from livefuse import read_image
from livefuse.errors import InputError, LimitError
from livefuse.io.files import write_file
from livefuse.io.images import find_images
from livefuse.io.models import Model

GREY = (np.arange(48 * 32).reshape(48, 32) * 7 % 256).astype(np.uint8)


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PNG", mode) for mode in ("L", "P", "RGB", "RGBA", "LA")]
    + [("BMP", "L"), ("BMP", "RGB"), ("TIFF", "CMYK"), ("PPM", "L")],
)
def test_a_path_bytes_and_an_array_give_the_same_pixels(kind, mode, tmp_path):
    content = encoded(PIL.Image.fromarray(GREY).convert(mode), kind)
    path = tmp_path / "é 1.JPG"  # whatever the name says
    path.write_bytes(content)
    for sample in (path, str(path), content, GREY, np.dstack([GREY] * 3), GREY / 255, GREY.astype(int)):
        np.testing.assert_array_equal(read_image(sample).pixels, GREY)


@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_deep_pictures_fill_the_grey_scale(white):
    deep = np.rint(GREY * (white / 255)).astype(np.uint16)
    for sample in (deep, encoded(deep), encoded(deep, "TIFF")):
        np.testing.assert_array_equal(read_image(sample).pixels, GREY)


@pytest.mark.parametrize(
    ("tag", "stored"),
    list(
        enumerate(
            [
                GREY,
                GREY[:, ::-1],
                GREY[::-1, ::-1],
                GREY[::-1],
                GREY.T,
                np.rot90(GREY),
                GREY[::-1, ::-1].T,
                np.rot90(GREY, -1),
            ],
            1,
        )
    ),
)
def test_every_exif_orientation_comes_upright(tag, stored):
    exif = PIL.Image.Exif()
    exif[0x0112] = tag
    for kind in ("PNG", "TIFF"):
        np.testing.assert_array_equal(read_image(encoded(stored, kind, exif=exif)).pixels, GREY)


def test_transparency_is_white_and_colour_order_is_explicit():
    assert read_image(np.zeros((4, 4, 4), np.uint8)).pixels.min() == 255
    red = np.full((4, 4, 3), (255, 0, 0), np.uint8)
    assert read_image(red).pixels[0, 0] == read_image(red[..., ::-1], bgr=True).pixels[0, 0] == round(0.299 * 255)


def test_the_first_page_of_a_tiff_is_read():
    pages = encoded(GREY, "TIFF", save_all=True, append_images=[PIL.Image.fromarray(255 - GREY)])
    np.testing.assert_array_equal(read_image(pages).pixels, GREY)


@pytest.mark.parametrize(
    ("tag", "known", "expected"), [(72, None, 500), (96, None, 500), (1000, None, 1000), (1000, 569, 569)]
)
def test_resolution_is_the_given_one_else_a_believable_tag_else_500(tag, known, expected):
    assert read_image(encoded(GREY, dpi=(tag, tag))).dpi(known) == expected


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "not a PNG"), (b"words", "not a PNG"), (encoded(GREY, "BMP")[:1500], "damaged")]
)
def test_a_bad_file_is_named_with_its_cause(content, cause, tmp_path):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.png: .*{cause}"):
        read_image(tmp_path / "bad.png")


@pytest.mark.parametrize(
    "array", [np.full((9, 9), np.nan), -np.ones((9, 9)), np.zeros(9), np.zeros((0, 9)), np.zeros((3, 9, 9))]
)
def test_a_bad_array_is_refused(array):
    with pytest.raises(InputError):
        read_image(array)


def test_a_huge_picture_is_refused_from_its_header():
    with pytest.raises(LimitError, match="50,000,000"):
        read_image(b"P5 8000 8000 255 ")


def test_clutter_in_a_folder_is_passed_over(tmp_path):
    for name in ("a.PNG", "._a.png", "Thumbs.db", ".DS_Store"):
        (tmp_path / name).touch()
    assert find_images(tmp_path) == [tmp_path / "a.PNG"]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    write_file(tmp_path / "model", b"old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_file(tmp_path / "model", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_model_that_is_damaged_later_or_of_another_kind_says_so():
    content = Model("detector", {}, {"weights": np.ones(8)}).to_bytes()
    for changed, kind, cause in (
        (content[:-1] + b"\0", "detector", "damaged"),
        (content[:40], "detector", "damaged"),
        (content.replace(b'version\\": 1', b'version\\": 2'), "detector", "later livefuse"),
        (content, "fusion model", "holds a detector"),
    ):
        with pytest.raises(InputError, match=cause):
            Model.from_bytes(changed, kind, "file")
