from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import BLANK, encoded, touch
from sklearn.pipeline import make_pipeline

from livefuse import Capture, Detector
from livefuse.datasets.captures import read_captures, read_parts
from livefuse.datasets.names import identify
from livefuse.errors import InputError
from livefuse.finger import read_fingerprint
from livefuse.io.images import find_images
from livefuse.liveness.classifiers import bagging, linear_svm, selecting_svm
from livefuse.liveness.estimators import Classifier, Descriptor
from livefuse.liveness.explanation import evidence_map
from livefuse.liveness.folds import make_folds
from livefuse.liveness.methods import FINGER_METHODS
from livefuse.liveness.ridge import block_ridge

UNSEEN = [(touch(finger, 0, species), species) for finger in (50, 51, 52) for species in (None, "latex", "gelatine")]


def test_a_saved_detector_tells_new_fingers_from_their_copies(detector, detector_file):
    loaded = Detector.load(detector_file)
    for pixels, species in UNSEEN:
        assert loaded.score(pixels).verdict == ("spoof" if species else "live")
        assert loaded.score(encoded(pixels)).liveness == detector.score(pixels).liveness
    assert (loaded.summary.dpi, loaded.summary.live, loaded.summary.spoofs) == (500, 32, {"gelatine": 16, "latex": 16})


@pytest.mark.parametrize("method", [name for name in FINGER_METHODS if name != "auto"])
def test_every_method_learns(captures, method):
    trained = Detector.train([own for own in read_captures(captures) if own.finger < "5"], method=method)
    assert sum(bool(trained.score(pixels)) == (species is None) for pixels, species in UNSEEN) >= 8


def test_nothing_unusable_is_live(detector, tmp_path):
    broken = replace(detector, arrays={**detector.arrays, "bias": np.array([np.nan])})
    for verdict in (
        detector.score(BLANK),
        detector.score(b"junk"),
        detector.score(tmp_path / "absent.png"),
        broken.score(touch(50)),
    ):
        assert (verdict.verdict, verdict.liveness, bool(verdict), bool(verdict.reason)) == (
            "unusable",
            None,
            False,
            True,
        )


def test_skin_is_judged_and_not_size(detector):
    assert detector.score(touch(50)[100:260, 70:220]).verdict == "live"
    assert detector.score(touch(50, 0, "latex")[100:260, 70:220]).verdict == "spoof"


def test_other_sensors_are_unusable(detector, data):
    for folder in (data / "fingerprints").iterdir():
        assert all("another sensor" in own.reason for own in detector.score_all(find_images(folder)[:3]))


@pytest.mark.parametrize("method", ["auto", "bsif"])
def test_the_evidence_lies_where_the_spoof_is(captures, detector, method):
    half_and_half = np.hstack([touch(50)[:, :144], touch(50, 0, "latex")[:, 144:]])
    evidence = evidence_map(
        detector if method == "auto" else Detector.train(captures, method=method), read_fingerprint(half_and_half)
    )
    assert np.nanmean(evidence[:, :90]) > 0 > np.nanmean(evidence[:, 200:])


def test_training_refuses_what_would_give_a_useless_detector(captures):
    everything = read_captures(captures)
    for wrong, message in (
        ([own for own in everything if own.live], "no spoofs.*100 spoofs"),
        ([*everything, replace(everything[0], live=False)], "both as live and as a spoof"),
        ([Capture(cv2.resize(pixels, None, fx=2, fy=2), not species) for pixels, species in UNSEEN * 2], "--dpi"),
    ):
        with pytest.raises(InputError, match=message):
            Detector.train(wrong, method="pores")


def test_bad_files_and_overlaps_are_reported(captures, detector):
    trained = Detector.train([*read_captures(captures), Capture(b"junk", True)], method="wld")
    assert "Left out" in trained.summary.notes[0]
    assert any("64 of these samples are duplicates" in note for note in detector.evaluate(captures).notes)


def test_folds_never_split_a_person_or_a_duplicate():
    captures = [Capture(b"", bool(number % 2), person=f"p{number // 4}", finger=f"{number}") for number in range(48)]
    fold, grouped_by = make_folds(captures, [bytes([number % 47]) for number in range(48)])
    assert grouped_by == "person"
    assert (fold.reshape(12, 4).std(1) == 0).all()
    assert fold[0] == fold[47]
    assert len(set(fold)) == 5


@pytest.mark.parametrize("classifier", [linear_svm, bagging, lambda *data: block_ridge([100, 100], *data)])
def test_held_out_scores_cannot_profit_from_memorising_a_group(classifier):
    random, group = np.random.default_rng(0), np.arange(240) // 4
    features = random.normal(size=(60, 1, 200))[group] + random.normal(size=(240, 1, 200)) / 10
    live = group % 2 == 0
    assert 0.3 < np.mean((classifier(features, live, group % 5).held_out >= 0.5) == live) < 0.7


def test_selection_finds_the_features_that_matter_and_calibration_their_odds():
    features, live = np.random.default_rng(0).normal(size=(2000, 1, 6)), np.arange(2000) % 2 == 0
    features[:, 0, [1, 4]] += np.where(live, 1, -1)[:, None]
    weights = selecting_svm(features, live, np.arange(2000) % 5).model.weights[0]
    np.testing.assert_allclose(weights, [0, 2, 0, 0, 2, 0], atol=0.3)


def test_descriptors_and_classifiers_fit_a_pipeline(captures):
    everything = read_captures(captures)
    pipeline = make_pipeline(Descriptor("lbp", {"radius": 2}), Classifier()).fit(
        [own.sample for own in everything], [own.live for own in everything]
    )
    assert pipeline.predict([pixels for pixels, _ in UNSEEN]).tolist() == [species is None for _, species in UNSEEN]


@pytest.mark.parametrize(
    ("trait", "path", "expected"),
    [
        (
            "finger",
            "Training/CrossMatch/Spoof/Gelatin/0056195_R1_3/0s.bmp",
            ("Training/CrossMatch", False, "gelatine", "0056195", "r1"),
        ),
        ("finger", "Training/Biometrika/Alive/12_3.tif", ("Training/Biometrika", True, "", "", "12")),
        (
            "finger",
            "Testing/DigitalTest/SPOOF/Wood Glue/2102157_R1 (9).bmp",
            ("Testing/DigitalTest", False, "woodglue", "2102157", "r1"),
        ),
        (
            "finger",
            "Training/BiometrikaTrain/Live/031.2TrrRrngBmk.png",
            ("Training/BiometrikaTrain", True, "", "031", "rrng"),
        ),
        ("finger", "Testing/Hi_Scan/Fake/Latex/002_4_0.png", ("Testing/Hi_Scan", False, "latex", "002", "4")),
        (
            "finger",
            "trainGreenBit/15_1_0/Fake/Ecoflex/FLAT_THUMB_LEFT_5.png",
            ("trainGreenBit", False, "ecoflex", "15_1_0", "thumb_left"),
        ),
        (
            "face",
            "train/attack/hand/attack_print_client009_session01_highdef_photo_adverse.mov",
            ("train", False, "print", "009", ""),
        ),
        (
            "face",
            "test/test__real__real__client009_session01_webcam_authenticate_adverse_1/frame_001.jpg",
            ("test", True, "", "009", ""),
        ),
        ("face", "test_release/7/HR_3.avi", ("test_release", False, "cut", "2-7", "")),
        ("face", "train_release/7/2.avi", ("train_release", True, "", "1-7", "")),
        ("face", "ImposterRaw/0004/0004_01_00_01_12.jpg", ("", False, "print", "0004", "")),
        ("face", "attack/attack_client001_android_SD_ipad_video_scene01.mp4", ("", False, "ipadvideo", "001", "")),
    ],
)
def test_known_layouts(trait, path, expected, tmp_path):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).touch()
    ((part, (capture,)),) = read_parts(tmp_path, trait).items()
    assert (part, capture.live, capture.species, capture.person, capture.finger) == expected


def test_every_livdet_2013_name_gives_a_person_and_a_finger(data):
    names = [
        line.rsplit("/", 1)[1]
        for path in (data / "formats" / "livdet-2013-names").rglob("*.txt")
        for line in path.read_text().splitlines()
    ]
    assert len(names) > 16_000
    assert [name for name in names if not all(identify([], name))] == []


def test_several_sensors_are_never_pooled(tmp_path):
    for path in ("Biometrika/Live", "Italdata/Live"):
        (tmp_path / path).mkdir(parents=True)
        (tmp_path / path / "1_1.png").touch()
    with pytest.raises(InputError, match=r"several sensors.*Biometrika.*Italdata"):
        read_captures(tmp_path)


def test_a_manifest_from_a_spreadsheet(tmp_path):
    (tmp_path / "list.csv").write_text(
        "\ufeffList\r\nFile;Label;Subject;Material\r\nday 1\\a.png;Bonafide;007;\r\n;;;\r\nb.png;ATTACK;7;Play-Doh\r\n"
    )
    found = [(own.sample, own.live, own.person, own.species) for own in read_captures(tmp_path / "list.csv")]
    assert found == [(tmp_path / "day 1" / "a.png", True, "007", ""), (tmp_path / "b.png", False, "7", "playdoh")]


@pytest.mark.parametrize("method", ["bsif", "auto"])
def test_real_latex(research, method):
    root = research / "livdet2011-biometrika"
    assert Detector.train(root / "training", method=method, dpi=569).evaluate(root / "testing")["ace"].value <= 0.05
