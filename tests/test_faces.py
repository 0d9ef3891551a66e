import runpy
import shutil
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import skimage.data
from helpers import BLANK, encoded, touch

from livefuse import Capture, Detector, LivefuseError, Site, match, read_image
from livefuse.errors import InputError, LimitError, SiteError, UnusableSampleError
from livefuse.face import weights
from livefuse.face.faces import Faces, FaceTemplate
from livefuse.io.video import read_frames, spread
from livefuse.site.lookalikes import face_discount, note_face

FACE = skimage.data.astronaut()[:256, 96:352]  # Eileen Collins, by NASA


def shot(number, spoof=False):
    """Another take of the same face. A spoof has a screen's blur and stripes."""
    random = np.random.default_rng(number)
    motion = cv2.getRotationMatrix2D((128, 128), random.uniform(-5, 5), random.uniform(0.95, 1.05))
    picture = cv2.warpAffine(FACE, motion, (256, 256), borderMode=cv2.BORDER_REFLECT).astype(float)
    if spoof:
        picture = cv2.GaussianBlur(picture, (0, 0), 1.2) + 6 * np.sin(2.0 * np.arange(256))[:, None]
    return (picture + random.normal(0, 2, picture.shape)).clip(0, 255).astype(np.uint8)


def write_clip(path, frames, codec="mpeg4", times=None, rotation=0):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, bit_rate=8_000_000, width=256, height=256)
        if rotation:
            stream.set_display_rotation(rotation)
        for time, pixels in zip(times or range(len(frames)), frames, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = time, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.fixture(autouse=True)
def engine(monkeypatch, dlib_models):
    monkeypatch.setenv("LIVEFUSE_FACE_ENGINE", "dlib")
    monkeypatch.setenv("LIVEFUSE_FACE_MODELS", str(dlib_models))


@pytest.fixture(scope="module")
def face_detector():
    return Detector.train(
        [Capture(shot(number, number % 2), not number % 2) for number in range(20)], trait="face", face_engine="dlib"
    )


def test_one_person_matches_as_a_still_a_phone_photo_or_a_clip(tmp_path):
    phone = encoded(cv2.resize(np.pad(shot(1), ((0, 85), (0, 0), (0, 0))), (3000, 4000)), "JPEG")
    for probe in (shot(1), phone, [shot(1), shot(2)], write_clip(tmp_path / "clip.mp4", [shot(1), shot(2)])):
        assert match(shot(0), probe, trait="face") > 40


def test_different_people_do_not_match_and_cannot_be_spliced_in(data):
    faces = Faces.using()
    pictures = {
        name: [data / "faces" / "orl" / name / f"{number}.pgm" for number in (1, 3)] for name in ("s5", "s7", "s10")
    }
    scores = np.array(
        [
            faces.gallery([faces.extract(own[0]) for own in pictures.values()]).scores(faces.extract(probe))
            for _, probe in pictures.values()
        ]
    )
    assert scores[~np.eye(3, dtype=bool)].max() < 10 < scores.diagonal().min()
    victim, attacker = (read_image(pictures[name][0]).pixels for name in ("s5", "s7"))
    assert match(victim, [victim] * 4, trait="face") > 30 > match(victim, [victim] * 3 + [attacker], trait="face")


@pytest.mark.parametrize(
    ("sample", "reason"),
    [
        (BLANK, "no face"),
        (np.hstack([shot(0), shot(1)]), "two faces"),
        ([shot(0), BLANK, BLANK], "most of the frames"),
        (FACE[::2, ::2][20:100:2, 20:100:2], "too small"),
    ],
)
def test_unusable_faces_say_why(face_detector, sample, reason):
    verdict = face_detector.score(sample)
    assert verdict.verdict == "unusable"
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "mpeg4"), ("a.MOV", "mpeg4"), ("a.avi", "mpeg4"), ("a.webm", "libvpx")]
)
def test_each_container_gives_its_frames_from_a_path_or_bytes(name, codec, tmp_path):
    path = write_clip(tmp_path / name, [shot(number) for number in range(5)], codec)
    for sample in (path, path.read_bytes()):
        frames = list(read_frames(sample))
        assert len(frames) == 5
        assert np.abs(frames[3].picture().colour.astype(int) - shot(3)).mean() < 6


def test_a_rotation_tag_is_obeyed(tmp_path):
    path = write_clip(tmp_path / "a.mov", [np.rot90(shot(0), -1)], rotation=90)
    assert np.abs(next(read_frames(path)).picture().colour.astype(int) - shot(0)).mean() < 6


def test_a_variable_frame_rate_is_made_steady(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [shot(0)] * 6, times=[0, 1, 2, 6, 10, 11])
    assert Faces.using().examine(path).volume(64).shape == (12, 64, 64)


def test_a_folders_frames_come_in_numeric_order_and_a_long_clip_is_thinned_or_refused(tmp_path):
    for number in (10, 2, 1):
        (tmp_path / f"frame_{number}.png").write_bytes(encoded(np.full((8, 8), number, np.uint8)))
    assert [frame.picture().pixels[0, 0] for frame in read_frames(tmp_path)] == [1, 2, 10]
    assert [round(25 * frame.time) for frame in spread(read_frames([BLANK] * 250), 8)] == list(range(0, 250, 32))
    with pytest.raises(LimitError):
        spread(read_frames([BLANK] * 4000), 8)


def test_a_damaged_clip_is_named(tmp_path):
    (tmp_path / "cut.mp4").write_bytes(write_clip(tmp_path / "a.mp4", [shot(0)]).read_bytes()[:2000])
    with pytest.raises(InputError, match=r"cut\.mp4: .*damaged"):
        list(read_frames(tmp_path / "cut.mp4"))


def test_liveness_needs_no_recognition_weights(face_detector, monkeypatch):
    monkeypatch.delenv("LIVEFUSE_FACE_MODELS")
    assert [face_detector.score(sample).verdict for sample in (shot(50), [shot(51), shot(52)], shot(53, True))] == [
        "live",
        "live",
        "spoof",
    ]
    assert "camera" in face_detector.summary.notes[-1]
    with pytest.raises(LivefuseError, match="--face-models"):
        match(shot(0), shot(1), trait="face")


def test_lbp_top_tells_motion_from_a_held_photo_and_asks_for_video():
    def clip(number, live):
        return [shot(10 * number + time * live) for time in range(3)]

    captures = [Capture(clip(number, number % 2), bool(number % 2)) for number in range(12)]
    trained = Detector.train(captures, trait="face", method="lbp-top", options={"time_radii": [1]})
    assert [trained.score(clip(20, live)).verdict for live in (True, False)] == ["live", "spoof"]
    assert "needs video" in trained.score(shot(0)).reason


def test_a_kiosk_verifies_a_webcam_and_a_raw_buffer(face_detector, detector, tmp_path):
    with Site.create(tmp_path / "site", finger_detector=detector, face_detector=face_detector) as site:
        site.enroll("ada", {"face": shot(60), "right-index": touch(100)})
        with pytest.raises(SiteError, match="enrolled with dlib"):
            site.configure(face_engine="opencv")
    kiosk = runpy.run_path(Path(__file__).parents[1] / "examples" / "kiosk.py")["main"]
    for fake, species, status in ((False, None, 0), (True, "latex", 1)):
        (tmp_path / "buffer").write_bytes(touch(100, 1, species).tobytes())
        camera = write_clip(tmp_path / "camera.avi", [shot(number, fake) for number in (61, 62)])
        assert kiosk(tmp_path / "site", "ada", tmp_path / "buffer", "288", "352", str(camera)) == status


@pytest.mark.parametrize(("apart", "discount"), [(0.8, (1, 1)), (0.42, (0.2, 0.5))])
def test_a_site_of_lookalikes_tightens_itself(site, apart, discount):
    from livefuse.site.store import Impression

    for number in range(12):
        template = FaceTemplate("dlib", np.eye(128)[[number]] * apart / np.sqrt(2))
        with site.storage.changing() as store:
            note_face(store, Faces.using(), f"p{number}", template)
            store.put_impressions(f"p{number}", {"face": [Impression(template.to_bytes(), [])]})
    with site.storage.reading() as store:
        assert discount[0] <= face_discount(store.state) <= discount[1]


def test_templates_of_different_engines_are_never_compared():
    with pytest.raises(InputError, match="made by opencv"):
        match(FaceTemplate("opencv", np.ones((1, 128))), shot(0), trait="face")


def test_the_opencv_engine_with_a_tiny_network_in_place_of_sface(data, tmp_path, monkeypatch):
    from onnx import TensorProto, helper, numpy_helper, save

    shutil.copy(data / "models" / weights.YUNET.file, tmp_path)
    with pytest.raises(LivefuseError, match=r"could not be downloaded.*--face-models.*--face-engine dlib"):
        match(shot(0), shot(1), trait="face", face_engine="opencv", face_models=tmp_path)

    projection = np.random.default_rng(0).normal(size=(3 * 14 * 14, 128))
    nodes = [
        helper.make_node("AveragePool", ["data"], ["small"], kernel_shape=[8, 8], strides=[8, 8]),
        helper.make_node("Flatten", ["small"], ["flat"]),
        helper.make_node("MatMul", ["flat", "projection"], ["fc1"]),
    ]
    ends = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("data", [1, 3, 112, 112]), ("fc1", [1, 128]))
    )
    constant = numpy_helper.from_array((projection - projection.mean(0)).astype(np.float32), "projection")
    save(helper.make_model(helper.make_graph(nodes, "tiny", *ends, [constant])), tmp_path / weights.SFACE.file)
    faces = Faces.using("opencv", tmp_path)
    with pytest.raises(LivefuseError, match="SHA-256"):
        faces.extract(shot(0))

    monkeypatch.setattr(weights, "SFACE", weights.SFACE._replace(sha256=None))
    moved = cv2.resize(np.pad(shot(1), ((90, 0), (0, 150), (0, 0))), None, fx=2, fy=2)  # only alignment can match this
    gallery = faces.gallery([faces.extract(shot(0))])
    assert gallery.scores(faces.extract(moved))[0] > 60
    assert gallery.scores(faces.extract(shot(1)[..., ::-1]))[0] < gallery.scores(faces.extract(shot(1)))[0] - 10
    with pytest.raises(UnusableSampleError, match="two faces"):
        faces.extract(np.hstack([shot(0), shot(1)]))
