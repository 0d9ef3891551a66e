import itertools
import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
import skimage.data
from helpers import BLANK, saved, touch
from hypothesis import given
from hypothesis import strategies as st

from livefuse import match, read_image
from livefuse.errors import InputError, UnusableSampleError
from livefuse.finger import Gallery, Template, extract, save_record
from livefuse.finger.minutiae import find_minutiae
from livefuse.io.images import find_images
from livefuse.io.minutiae import parse_record
from livefuse.matching import match_all
from livefuse.metrics import eer
from livefuse.ridges.pattern import ridge_pattern
from livefuse.traits import NbisFingers, open_trait


@pytest.mark.parametrize("degrees", [0, 50, 90, 200])
def test_one_extra_ridge_is_one_minutia_that_points_along_it(degrees):
    y, x = np.mgrid[:240, :240]
    place = (x - 120.3 + 1j * (y - 110.2)) * np.exp(-1j * np.radians(degrees))
    # Crossing the ridges to the right of the point, the spiral adds half a turn; to the left it takes half away.
    pattern = ridge_pattern((128 + 90 * np.cos(2 * np.pi * place.imag / 9 + np.angle(place))).astype(np.uint8), 500)
    (position,), (direction,), _ = find_minutiae(pattern)
    assert abs(position - (120.3 + 110.2j)) < 3
    assert abs(direction - np.exp(1j * np.radians(degrees))) < 0.2
    assert np.median(pattern.period) == pytest.approx(9, abs=0.3)


@given(st.integers(0, 359))
def test_a_finger_matches_itself_at_any_rotation_and_a_stranger_does_not(degrees):
    def turned(pixels):
        motion = cv2.getRotationMatrix2D((144, 176), degrees, 1) + np.array([[0, 0, 60], [0, 0, 30]])
        return cv2.warpAffine(pixels, motion, (410, 410), borderValue=232)

    assert match(touch(1), turned(touch(1, 1))) > 80 > 35 > match(touch(1), turned(touch(2, 1)))


def test_scores_are_symmetric_and_the_same_by_every_route_and_number_of_threads(monkeypatch):
    templates = [extract(touch(finger, number)) for finger in range(4) for number in range(2)]
    expected = [match(other, one) for one, other in itertools.combinations(templates, 2)]
    for threads in ("1", "3"):
        monkeypatch.setenv("LIVEFUSE_THREADS", threads)
        assert Gallery(templates).all_pairs().tolist() == expected
        assert Gallery(templates * 80).scores(templates[0])[1:8].tolist() == expected[:7]
    assert Gallery([Template.from_bytes(own.to_bytes()) for own in templates]).all_pairs().tolist() == expected


def test_the_first_run_says_that_it_compiles_and_scores_exactly_as_later_ones(tmp_path):
    saved(tmp_path, {f"{finger}_{number}": touch(finger, number) for finger in range(4) for number in range(2)})
    command = [sys.executable, "-m", "livefuse", "match", tmp_path, "--format", "json"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    first, later = (subprocess.run(command, env=environment, capture_output=True, check=True) for _ in range(2))
    assert b"Compiling" in first.stderr
    assert b"Compiling" not in later.stderr
    assert json.loads(first.stdout) == json.loads(later.stdout)


@pytest.mark.parametrize("dpi", [250, 750, 1000])
def test_other_resolutions_match_and_a_wrong_one_is_named(dpi):
    resized = cv2.resize(touch(1, 1), None, fx=dpi / 500, fy=dpi / 500, interpolation=cv2.INTER_AREA)
    assert match(touch(1), extract(resized, dpi=dpi)) > 80
    if dpi != 750:
        with pytest.raises(UnusableSampleError, match=f"about {dpi} dpi.*--dpi"):
            extract(resized)


def test_light_ridges_on_a_dark_ground_match():
    assert match(touch(1), 255 - touch(1, 1)) > 100


@pytest.mark.parametrize(
    ("picture", "reason"),
    [
        (BLANK, "blank"),
        (touch(1)[100:108, 100:108], "too small"),
        (np.random.default_rng(0).integers(256, size=(300, 300)), "no clear ridges"),
        (skimage.data.camera(), "no clear ridges"),
        (skimage.data.brick(), "no clear ridges"),
        (skimage.data.text(), "no clear ridges"),
        (np.tile(128 + 100 * np.sin(0.7 * np.arange(300)), (300, 1)), "too few minutiae"),
        (np.tile(touch(1), (8, 8)), "too large"),
    ],
)
def test_what_is_no_fingerprint_is_unusable_with_the_reason(picture, reason):
    with pytest.raises(UnusableSampleError, match=reason):
        match(touch(1), picture)


@pytest.mark.parametrize(("name", "best_peer"), [("fvc2002-db1", 0.0322), ("fvc2004-db2", 0.1414)])
def test_real_prints_match_with_half_a_peers_errors_at_no_more_than_the_stated_rate(data, name, best_peer):
    paths = find_images(data / "fingerprints" / name)
    scores, failures = match_all(paths, open_trait("finger", dpi=500))
    same = np.array([one.name[:3] == other.name[:3] for one, other in itertools.combinations(paths, 2)])
    assert not failures
    assert eer(genuine=scores[same], attack=scores[~same]) < best_peer / 2
    assert 0.002 < np.mean(scores[~same] >= 20) < 0.015


def test_low_quality_predicts_low_genuine_scores(data):
    templates = [extract(path) for path in find_images(data / "fingerprints" / "fvc2004-db1")]
    pairs = [
        (one, other)
        for start in range(0, 80, 8)
        for one, other in itertools.combinations(templates[start : start + 8], 2)
    ]
    assert (
        np.corrcoef([(min(one.quality, other.quality), match(one, other)) for one, other in pairs], rowvar=False)[0, 1]
        > 0.3
    )


def test_wsq_files_decode_to_nists_pictures(data):
    paths = list((data / "formats" / "wsq").glob("*.wsq"))
    assert len(paths) == 4
    for path in paths:
        difference = np.abs(read_image(path).pixels.astype(int) - read_image(path.with_suffix(".png")).pixels)
        assert difference.max() <= 1
        assert difference.mean() < 0.001  # the standard's tolerance


@pytest.mark.parametrize(
    "name", ["ansi378v2004", "ansi378v2009", "ansi378v2009am1", "iso19794p2v2005", "iso19794p2v2011"]
)
def test_records_parse_to_their_published_contents(data, name):
    path = data / "formats" / "templates" / f"{name}-sample.dat"
    published = json.loads(path.with_suffix(".json").read_text())["fingerprints"]
    for view, expected in zip(parse_record(path.read_bytes(), name), published, strict=True):
        x, y, angle = np.array([(own["positionX"], own["positionY"], own["angle"]) for own in expected["minutiae"]]).T
        np.testing.assert_allclose(
            [view.x, view.y, np.degrees(view.angle)], [x, y, angle * (2 if "ansi" in name else 360 / 256)]
        )
        assert view.dpi == pytest.approx((500, 500), abs=1)


@pytest.mark.parametrize(("records", "pictures"), [("templates/fvc2002-db1", "fvc2002-db1"), ("xyt", "fvc2000-db1")])
def test_another_vendors_record_matches_our_picture_of_the_finger(data, records, pictures):
    theirs = sorted((data / "formats" / records).iterdir())[::8]
    gallery = Gallery(
        [extract(path) for path in find_images(data / "fingerprints" / pictures)[1::8]]
    )  # other impressions
    scores = np.array([gallery.scores(extract(path)) for path in theirs])
    assert (scores.diagonal() >= 30).sum() >= 7
    assert scores[~np.eye(10, dtype=bool)].max() < 30


def test_written_records_follow_their_conventions_and_match(tmp_path):
    template = extract(touch(1))
    position, direction = template.minutiae.position[0], template.minutiae.direction[0]
    anticlockwise = np.degrees(np.arctan2(-direction.imag, direction.real))
    for name in ("print.iso", "print.xyt"):
        save_record(template, tmp_path / name)
        assert match(tmp_path / name, touch(1, 1)) > 80 > 30 > match(tmp_path / name, touch(2))
    iso = (tmp_path / "print.iso").read_bytes()
    assert iso[:24] == b"FMR\0 20\0" + len(iso).to_bytes(4) + bytes.fromhex("0000 0120 0160 00c5 00c5 0100")
    assert [int.from_bytes(iso[28:30]), int.from_bytes(iso[30:32]), iso[32]] == pytest.approx(
        [position.real, position.imag, anticlockwise % 360 / 1.40625], abs=1
    )
    first = np.loadtxt(tmp_path / "print.xyt")[0, :3]
    assert first == pytest.approx([position.real, 352 - position.imag, (anticlockwise + 180) % 360], abs=1)


@pytest.mark.parametrize(
    "name",
    [
        "wsq/cmp00010.wsq",
        "templates/iso19794p2v2005-sample.dat",
        "templates/iso19794p2v2011-sample.dat",
        "templates/ansi378v2004-sample.dat",
        "templates/ansi378v2009-sample.dat",
        "xyt/101_1.xyt",
    ],
)
def test_damage_gives_an_error_or_a_real_template_and_never_a_crash(data, name, tmp_path):
    content, random, refused = (data / "formats" / name).read_bytes(), np.random.default_rng(0), 0
    path = tmp_path / name.split("/")[1]
    for turn in range(60 if "wsq" in name else 300):
        damaged = bytearray(content[: random.integers(len(content) - 9)] if turn % 4 == 0 else content)
        for place in random.integers(len(content) // random.choice([1, 8, 25]), size=2) if turn % 4 else ():
            damaged[place] = random.integers(256)
        path.write_bytes(damaged)
        try:
            template = extract(path)
        except (InputError, UnusableSampleError):
            refused += 1
            continue
        assert turn % 4 or "xyt" in name, "a truncated file was read"
        assert len(template.minutiae.position) >= 4
        assert np.isfinite(match(template, template))
    assert refused


def test_nbis_as_a_baseline_is_kept_from_what_aborts_it():
    pytest.importorskip("nbis", reason="the nbis extra is not installed")
    samples = [touch(1), touch(1, 1), touch(2), touch(1)[:8, :8], touch(1)[100:140, 100:140]]
    scores, failures = match_all(samples, NbisFingers(500))
    assert scores[0] > 40 > scores[1]  # its customary threshold
    assert len(failures) == 2
