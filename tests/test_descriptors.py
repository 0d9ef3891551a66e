import cv2
import numpy as np
import pytest
import pywt
import skimage.data
import skimage.feature
import skimage.morphology
from helpers import stripes, touch
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, ndimage

from livefuse import descriptors, read_image
from livefuse.descriptors import DESCRIPTORS, bsif, lbp, lbp_top, lpq
from livefuse.descriptors.binary_patterns import lbp_codes
from livefuse.descriptors.combined import aligned_region
from livefuse.descriptors.curvelets import curvelet_bands
from livefuse.descriptors.filter_banks import SHAPES, learn_banks, parse_bank, pick_bank, shipped_bank
from livefuse.descriptors.phase import phase_filters
from livefuse.descriptors.skin import joint_codes
from livefuse.descriptors.statistical import bsif_codes
from livefuse.errors import InputError
from livefuse.ridges.outline import block_crop
from livefuse.ridges.skeleton import thin, walk

NOISE = np.random.default_rng(0).integers(256, size=(83, 101), dtype=np.uint8)


def plain_bsif(image, filters):
    responses = np.array([ndimage.correlate(image.astype(float), own, mode="wrap") for own in filters])
    return sum((own > 0) << bit for bit, own in enumerate(responses[::-1])), np.abs(responses).min(0) > 1e-2


def shares(codes, bins):
    return np.bincount(np.ravel(codes).astype(int), minlength=bins) / np.size(codes)


@pytest.mark.parametrize(("size", "bits"), [(3, 5), (5, 12), (9, 10), (17, 7)])
def test_bsif_equals_a_float64_reference_with_the_original_filters(data, size, bits):
    path = data / "bsif-filters" / f"ICAtextureFilters_{size}x{size}_{bits}bit.mat"
    original = io.loadmat(path)["ICAtextureFilters"]
    expected, clear = plain_bsif(NOISE, [original[:, :, bit] for bit in range(bits)])
    assert clear.mean() > 0.9
    np.testing.assert_array_equal(bsif_codes(NOISE, parse_bank(path.read_bytes(), path.name))[clear], expected[clear])


@given(st.sampled_from(SHAPES), st.integers(17, 50), st.integers(17, 50))
def test_bsif_equals_the_reference_for_any_bank_and_shape(shape, height, width):
    expected, clear = plain_bsif(NOISE[:height, :width], shipped_bank(*shape))
    np.testing.assert_array_equal(bsif_codes(NOISE[:height, :width], shipped_bank(*shape))[clear], expected[clear])


@pytest.mark.parametrize("grey", [0, 77, 255])
def test_a_flat_picture_has_one_fixed_code(grey):
    flat = np.full((20, 30), grey, np.uint8)
    assert bsif(flat)[0] == lpq(flat)[0] == lbp(flat)[255] == 1


def test_the_shipped_filters_are_what_learning_gives():
    names = "astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket"
    learnt = pick_bank(
        learn_banks([read_image(getattr(skimage.data, name)()).pixels for name in names], [(5, 8)]), 5, 8
    )
    likeness = np.corrcoef(learnt.reshape(8, -1), shipped_bank(5, 8).reshape(8, -1))[:8, 8:]
    assert len(SHAPES) == 60
    # Another LAPACK may flip an eigenvector and so reach other components, but of the same subspace.
    assert np.linalg.matrix_rank(np.vstack([learnt, shipped_bank(5, 8)]).reshape(16, -1), tol=0.1) == 8, likeness


def test_learning_finds_independent_responses():
    picture = skimage.data.grass()
    responses = [
        ndimage.correlate(picture / picture.std(), own).ravel()
        for own in pick_bank(learn_banks([picture], [(5, 6)]), 5, 6)
    ]
    np.testing.assert_allclose(np.cov(responses), np.eye(6), atol=0.06)


def test_the_crop_is_the_rectangle_of_blocks_that_vary():
    picture = np.full((160, 160), 250, np.uint8)
    picture[40:90, 20:70] = NOISE[:50, :50]
    np.testing.assert_array_equal(block_crop(picture), picture[32:96, 16:80])


@pytest.mark.parametrize(("radius", "points"), [(1, 8), (2, 8), (2.5, 12), (3, 16)])
def test_lbp_codes_equal_scikit_images(radius, points):
    inner = np.s_[int(np.ceil(radius)) : -int(np.ceil(radius))]
    theirs = skimage.feature.local_binary_pattern(NOISE, points, radius)[inner, inner]
    assert (lbp_codes(NOISE, radius, points) == theirs).mean() > 0.998  # it rounds ties either way


@pytest.mark.parametrize(
    ("ours", "theirs", "bins"),
    [("uniform", "nri_uniform", 59), ("invariant", "ror", 36), ("uniform-invariant", "uniform", 10)],
)
def test_lbp_mappings_group_codes_as_scikit_image_does(ours, theirs, bins):
    counts = np.unique(skimage.feature.local_binary_pattern(NOISE, 8, 1, theirs)[1:-1, 1:-1], return_counts=True)[1]
    np.testing.assert_allclose(
        np.sort(lbp(NOISE, mapping=ours)), np.sort(np.pad(counts, (0, bins - len(counts)))) / counts.sum(), atol=1e-3
    )


def test_multi_scale_lbp_is_uniform_lbp_of_blurred_pictures():
    blurred = cv2.GaussianBlur(NOISE, (0, 0), 0.6)
    np.testing.assert_array_equal(descriptors.lbp_radii(NOISE, (1, 3))[59:], lbp(blurred, 3, 8, "uniform"))
    np.testing.assert_array_equal(descriptors.lbp_filtered(NOISE, (0, 0.6))[59:], lbp(blurred, 1, 8, "uniform"))


def test_lpq_is_the_signs_of_each_windows_fourier_transform():
    windows = np.lib.stride_tricks.sliding_window_view(NOISE.astype(float), (5, 5))
    spectra = np.fft.fft2(np.fft.ifftshift(windows, (2, 3)))
    parts = [
        part
        for down, across in ((0, 1), (1, 0), (1, 1), (-1, 1))
        for part in (spectra[..., down, across].real, spectra[..., down, across].imag)
    ]
    np.testing.assert_allclose(
        lpq(NOISE, 5, False), shares(sum((part > 0) << bit for bit, part in enumerate(parts)), 256), atol=3e-4
    )


def test_lpq_decorrelates_under_its_pixel_model():
    places = np.indices((5, 5)).reshape(2, -1).T
    filters = phase_filters(5, True).reshape(8, -1)
    covariance = filters @ 0.9 ** np.linalg.norm(places[:, None] - places, axis=2) @ filters.T
    np.testing.assert_allclose(covariance / np.sqrt(np.outer(*[covariance.diagonal()] * 2)), np.eye(8), atol=0.01)


@pytest.mark.parametrize("descriptor", [descriptors.lpq_invariant, descriptors.lcpd])
def test_invariant_phase_ignores_a_turn_that_plain_lpq_does_not(descriptor):
    brick = skimage.data.brick()[:200, :200]
    assert (
        np.abs(descriptor(brick) - descriptor(np.rot90(brick))).sum()
        < 0.05
        < 0.4
        < np.abs(lpq(brick, 7) - lpq(np.rot90(brick), 7)).sum()
    )


def test_lcpd_splits_the_phase_codes_by_contrast():
    joint = descriptors.lcpd(NOISE // 16 + 200).reshape(8, 256)
    np.testing.assert_allclose(joint.sum(0), descriptors.lpq_invariant(NOISE // 16 + 200))
    assert joint[[0, 7]].sum() == 0 < descriptors.lcpd(NOISE).reshape(8, 256)[[0, 7]].sum() - 0.5


def test_wld_equals_a_plain_reference():
    grey = NOISE.astype(float)
    difference = ndimage.convolve(grey, [[1, 1, 1], [1, -8, 1], [1, 1, 1]])
    excitation = np.floor((np.arctan(difference / (grey + 1)) + np.pi / 2) * 120 / np.pi + 1e-9)
    orientation = np.rint(np.arctan2(*np.gradient(grey)) / (np.pi / 4)) % 8
    np.testing.assert_allclose(descriptors.wld(NOISE), shares((orientation * 120 + excitation)[1:-1, 1:-1], 960))


def test_glcm_equals_scikit_images():
    matrix = skimage.feature.graycomatrix(NOISE[20:40, 40:60] // 32, [1], [0], 8, symmetric=True, normed=True)
    ours = descriptors.glcm(NOISE).reshape(4, 5, 10)[1, 2]
    names = {
        1: "entropy",
        2: "contrast",
        3: "ASM",
        5: "homogeneity",
        6: "dissimilarity",
        7: "mean",
        8: "variance",
        9: "correlation",
    }
    np.testing.assert_allclose(
        ours[list(names)], [skimage.feature.graycoprops(matrix, name)[0, 0] for name in names.values()], rtol=1e-5
    )
    assert ours[0] == matrix.max()


def test_gabor_equals_the_papers_formula():
    y, x = np.mgrid[-10:11, -10:11]
    for ours, angle in zip(descriptors.gabor(NOISE).reshape(4, 4, 5, 2), np.radians([0, 45, 90, 135]), strict=True):
        kernel = (
            np.exp(-(x**2 + y**2) / 32) * np.cos(0.2 * np.pi * (x * np.sin(angle) + y * np.cos(angle))) / (32 * np.pi)
        )
        blocks = ndimage.correlate(NOISE.astype(float), kernel, mode="mirror")[:80, :100].reshape(4, 20, 5, 20)
        np.testing.assert_allclose(ours, np.stack([blocks.mean((1, 3)), blocks.std((1, 3))], -1), atol=2e-3)


def test_a_wave_shows_at_its_own_frequency():
    assert descriptors.power_spectrum(stripes(8)).argmax() == 64 // 8
    y, x = np.mgrid[-96:96, -96:96]
    rings = (128 + 90 * np.cos(2 * np.pi * np.hypot(x, y) / 8) + np.resize(NOISE, x.shape) / 16).astype(np.uint8)
    assert descriptors.fourier_rings(rings)[120:].argmax() + 1 in (192 // 8 - 3, 192 // 8)  # 3 steps to or from it


@pytest.mark.parametrize("wavelet", ["haar", "db4", "bior2.2"])
def test_wavelet_energy_equals_pywavelets(wavelet):
    levels = pywt.wavedec2(touch(1).astype(float), wavelet, "periodization", 4)[:0:-1]
    np.testing.assert_allclose(
        descriptors.wavelet_energy(touch(1), wavelet),
        np.log1p([np.mean(band**2) for level in levels for band in level]),
        rtol=1e-4,
    )


def test_curvelets_keep_the_energy_and_tell_directions_apart():
    bands = curvelet_bands(NOISE)
    assert len(bands) == 18
    assert sum(np.square(np.abs(band)).sum() for band in bands) == pytest.approx(NOISE.var() * NOISE.size, rel=1e-4)
    for degrees, wedges in ((0, {0, 8}), (45, {2, 10}), (90, {4, 12})):
        assert set(np.argsort(descriptors.curvelet_energy(stripes(6, degrees))[2:34:2])[-2:]) == wedges


def test_thinning_equals_scikit_images_and_a_walk_meets_every_pixel_once():
    lines = thin(touch(1) < 128)
    np.testing.assert_array_equal(lines, skimage.morphology.thin(touch(1) < 128))
    path = np.column_stack(walk(lines))
    np.testing.assert_array_equal(np.unique(path, axis=0), np.argwhere(lines))
    assert len(path) == lines.sum()
    assert (np.abs(np.diff(path, axis=0)).max(1) == 1).mean() > 0.9


def test_pores_on_ridges_are_counted_and_only_the_ridges_signal_shows_them():
    clean = stripes(10, side=200)
    dotted = clean.copy()
    dotted[10::20, 5::10] = 200  # on the middle of every dark line
    assert descriptors.pores(clean)[4] == 0
    count, spacing = descriptors.pores(dotted)[4:]
    assert (count, spacing) == pytest.approx((200, 10), rel=0.1)
    assert descriptors.ridge_wavelet(dotted)[1] > 10 + descriptors.valley_wavelet(dotted)[1]
    assert descriptors.perspiration_morphology(dotted)[9] == pytest.approx(1 / 20, rel=0.15)


def test_first_order_statistics_equal_scipys():
    from scipy import stats

    grey = stripes(9).ravel().astype(float)
    expected = [np.median(grey), grey.var(), stats.skew(grey), stats.kurtosis(grey, fisher=False)]
    np.testing.assert_allclose(descriptors.perspiration_morphology(stripes(9))[3:7], expected, rtol=0.02, atol=1e-3)


def test_quality_is_perfect_for_a_clean_wave_and_falls_with_noise():
    clean = descriptors.quality(stripes(9, 30))
    np.testing.assert_allclose(clean[[0, 2, 3, 7]], 1, atol=0.06)
    np.testing.assert_allclose(clean[[4, 5, 8]], [128, 100 / np.sqrt(2), 100], rtol=0.06)
    noisy = descriptors.quality((stripes(9, 30) // 2 + np.resize(NOISE, (192, 192)) // 2).astype(np.uint8))
    assert (noisy[[0, 1, 7]] < clean[[0, 1, 7]]).all()


@pytest.mark.parametrize("lean", [-25, 30])
def test_the_bagging_region_is_centred_and_upright(lean):
    picture = cv2.ellipse(np.full((400, 400), 255, np.uint8), ((170, 220), (100, 220), lean), 0, -1)
    expected = cv2.ellipse(np.full((256, 248), 255, np.uint8), ((124, 128), (100, 220), 0), 0, -1)
    assert (aligned_region(picture) != expected).mean() < 0.01


def test_skin_codes_turn_with_the_picture():
    np.testing.assert_allclose(
        *(shares(joint_codes(own, 9), 600) for own in (touch(1), np.rot90(touch(1)).copy())), atol=2e-4
    )


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_every_descriptor_gives_one_length_of_finite_numbers_and_refuses_colour(name):
    vectors = [DESCRIPTORS[name](own) for own in (touch(1), np.zeros_like(touch(1)))]
    assert vectors[0].ndim == 1
    assert np.isfinite(vectors).all()
    assert len(vectors[0]) == {"wld": 960, "gabor_glcm_fourier": 2160, "curvelet_cooccurrence": 180}.get(
        name, len(vectors[1])
    )
    with pytest.raises(InputError, match="2-D uint8"):
        DESCRIPTORS[name](np.dstack([touch(1)] * 3))


def test_lbp_top_is_lbp_over_the_slices_of_each_plane():
    volume = NOISE[:81, :100].reshape(9, 30, 30)
    planes = volume[:, None], volume.transpose(1, 0, 2)[1:-1, None], volume.transpose(2, 0, 1)[1:-1, None]
    for ours, slices in zip(lbp_top(volume, [1]).reshape(3, 59), planes, strict=True):
        codes = [skimage.feature.local_binary_pattern(own[0], 8, 1, "nri_uniform")[1:-1, 1:-1] for own in slices]
        np.testing.assert_allclose(np.sort(ours), np.sort(shares(codes, 59)), atol=1e-3)


def test_lbp_top_sees_motion_in_the_plane_where_it_happens():
    pattern = np.tile(NOISE[0], (40, 1))  # it varies along x only
    still, moving = (
        lbp_top(np.array([np.roll(pattern, speed * time, 1) for time in range(12)]), [2]).reshape(3, 59)
        for speed in (0, 1)
    )
    assert still[2].max() == 1 > 0.6 > moving[2].max()
    assert np.abs(still[0] - moving[0]).sum() < 0.1 < np.abs(still[1] - moving[1]).sum()
