"""`find_all` and `Classifier`, on fields whose objects are known."""

import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

from segment import Classifier, Example, InputError, segment_image
from tests.science.fields import CENTRES, SHAPE, discs, field, iou, photo, strokes

OTHERS = [(30, 30), (35, 120), (80, 70), (95, 135)]


@pytest.fixture(scope="module")
def classifier():
    return pickle.loads(pickle.dumps(Classifier().fit(field()[0], strokes())))


def test_two_marked_objects_find_all_twelve():
    image, truth = field()
    result = pickle.loads(pickle.dumps(segment_image(image, strokes() * 7, find_all=True)))
    assert iou(result.labels == 7, truth) > 0.9
    assert set(np.unique(result.labels)) == {7, 14}
    assert np.array_equal(result.probabilities.argmax(axis=0) == 0, result.labels == 7)
    assert result.indicator[truth].mean() > 0 > result.indicator[~truth].mean()


def test_a_plain_run_names_the_option_only_if_it_drops_lookalikes():
    assert "--find-all" in " ".join(segment_image(field()[0], strokes(), background=2).notes)
    assert not segment_image(field(CENTRES[:2])[0], strokes(), background=2).notes


@pytest.mark.parametrize(
    "prompts",
    [
        {"marks": strokes() % 2},
        {"boxes": [(9, 9, 32, 32), (49, 9, 72, 32)]},
        {"points": [(20, 20)]},
    ],
    ids=["object strokes", "boxes", "click"],
)
def test_the_background_need_not_be_marked(prompts):
    image, truth = field()
    assert iou(segment_image(image, find_all=True, **prompts).labels == 1, truth) > 0.85


def test_real_coins_under_uneven_light():
    marks = np.zeros((303, 384), np.uint8)
    marks[52:55, 32:58] = marks[264:267, 285:315] = marks[195:198, 140:165] = 1
    marks[88:91, 20:200] = marks[228:231, 100:300] = marks[10:13, 10:120] = 2
    coins = ndimage.label(segment_image(data.coins(), marks, find_all=True).labels == 1)[0]
    assert np.count_nonzero(np.bincount(coins.ravel())[1:] > 700) == 24


@pytest.mark.parametrize("bright_label", [2, 3])
def test_a_class_may_lie_between_others(bright_label):
    numbers, marks = discs(), strokes()
    bright = (numbers > 0) & (numbers % 2 == 0)
    marks[19:22, 54:67] = bright_label
    labels = segment_image(photo(80 * (numbers > 0) + 100 * bright), marks, find_all=True).labels
    assert iou(labels == 1, (numbers > 0) & ~bright) > 0.75
    assert (labels[ndimage.binary_erosion(bright, iterations=2)] == bright_label).all()


def test_texture_alone_tells_classes_apart():
    rough = discs([(30, 40), (85, 115)], 28) > 0
    image = np.random.default_rng(0).normal(100, np.where(rough, 20, 6))
    marks = np.zeros(SHAPE, np.uint8)
    marks[29:32, 20:60], marks[99:102, 10:70] = 1, 2
    assert iou(segment_image(image, marks, find_all=True).labels == 1, rough) > 0.8


def test_dots_ask_for_small_things():
    spots = discs(radius=1.5) > 0
    marks = strokes() * ((strokes() == 2) | spots)
    assert (
        ndimage.label(segment_image(photo(60 * spots), marks, find_all=True).labels == 1)[1] == 12
    )


def test_a_volume_with_thick_slices_is_learned_from_one_slice():
    centres = [(z, y, x) for z in (4, 13) for y in (15, 45) for x in (15, 45)]
    truth = discs(centres, 9, (18, 60, 60), (3, 1, 1)) > 0
    marks = np.zeros(truth.shape, np.uint8)
    marks[4, 14:17, 9:22], marks[4, 29:32] = 1, 2
    labels = segment_image(photo(100 * truth), marks, spacing=(3, 1, 1), find_all=True).labels
    assert iou(labels == 1, truth) > 0.75
    assert ndimage.label(labels == 1)[1] == 8


@pytest.mark.parametrize(
    "exposed",
    [
        lambda image: image,
        lambda image: image // 4,
        lambda image: image.astype(np.uint16) * 200 + 500,
        lambda image: image / 255,
        lambda image: np.dstack([image] * 3),
    ],
    ids=["same", "dim", "16-bit", "float", "grey as RGB"],
)
def test_exposure_neither_hides_objects_nor_invents_them(classifier, exposed):
    image, truth = field(OTHERS, seed=1)
    assert iou(classifier.predict(exposed(image)).labels == 1, truth) > 0.9
    for empty in (field([], seed=2)[0], np.full(SHAPE, 30, np.uint8)):
        assert (classifier.predict(exposed(empty)).labels == 2).all()


def test_one_object_and_a_crowd_come_out_alike(classifier):
    crowd = [(y, x) for y in range(11, 115, 21) for x in range(11, 155, 21)]
    for centres in (OTHERS[:1], crowd):
        image, truth = field(centres, seed=1)
        assert iou(classifier.predict(image).labels == 1, truth) > 0.9


def test_objects_may_cover_most_of_an_image(classifier):
    truth = discs([(y, x) for y in (20, 60, 100) for x in (20, 60, 100, 140)], 18.5) > 0
    assert truth.mean() > 0.6
    assert iou(classifier.predict(photo(100 * truth)).labels == 1, truth) > 0.9


def test_an_example_without_noise_does_not_make_objects_of_noise():
    clean = Classifier().fit(100 * (discs() > 0), strokes())
    assert (clean.predict(field([])[0]).labels == 2).all()


def test_own_marks_remove_one_object_and_add_a_missed_kind(classifier):
    numbers = discs(OTHERS)
    image = photo(np.array([0, 100, 100, 100, 25])[numbers])
    before = classifier.predict(image).labels
    assert (before[30, 30], before[95, 135]) == (1, 2)
    marks = np.zeros(SHAPE, np.uint8)
    marks[30, 28:33] = 2
    assert iou(classifier.predict(image, marks).labels == 1, np.isin(numbers, (2, 3))) > 0.9
    marks[94:97, 129:142] = 1
    assert iou(classifier.predict(image, marks).labels == 1, numbers > 1) > 0.85
    assert np.array_equal(classifier.predict(image).labels, before)


def test_each_example_may_add_a_class():
    def colored(color, seed):
        return np.dstack([photo(discs().clip(0, 1) * c, seed + at) for at, c in enumerate(color)])

    red, blue = colored((120, 0, 0), 0), colored((0, 0, 120), 3)
    examples = [Example(red, strokes()), Example(blue, (strokes() == 1) * 5)]
    labels = Classifier().fit_examples(examples).predict(np.hstack([blue, red])).labels
    truth = np.hstack([np.where(discs(), 5, 2), np.where(discs(), 1, 2)])
    assert (labels == truth).mean() > 0.97


def test_nothing_is_found_outside_the_region(classifier):
    image, truth = field()
    holed, roi = np.where(discs([(60, 80)], 8), np.nan, image), np.indices(SHAPE)[1] < 120
    labels = classifier.predict(holed, roi=roi).labels
    assert np.array_equal(labels > 0, roi & np.isfinite(holed))
    assert iou(labels == 1, truth & roi) > 0.9


@pytest.mark.parametrize("shape", [(1, 2), (1, 40), (3, 3), (1, 9, 9), (2, 2, 2)])
@pytest.mark.parametrize("spread", [0, 1])
def test_tiny_and_flat_images_keep_their_marks(shape, spread):
    marks = np.zeros(shape, np.uint8)
    marks.flat[0], marks.flat[-1] = 1, 2
    image = np.random.default_rng(0).random(shape) * spread
    labels = segment_image(image, marks, find_all=True).labels
    assert (labels.flat[0], labels.flat[-1], labels.min()) == (1, 2, 1)


def test_memory_grows_by_a_few_bytes_a_pixel(classifier, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    peaks, images = [], [np.tile(field()[0], (rows, 10)) for rows in (10, 20)]
    for image in images:
        tracemalloc.start()
        classifier.predict(image)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 16 * images[0].size


def test_misuse_is_named(classifier):
    image = field()[0]
    with pytest.raises(InputError, match="has 3 channels and the example has 1"):
        classifier.predict(np.dstack([image, image // 2, image]))
    with pytest.raises(InputError, match="example is a picture"):
        classifier.predict(np.stack([image] * 4), spacing=(1, 1, 1))
    with pytest.raises(InputError, match="label 3, which no example has"):
        classifier.predict(image, strokes() * 3)
    with pytest.raises(InputError, match="fit before predict"):
        Classifier().predict(image)
    with pytest.raises(InputError, match="no marks"):
        Classifier().fit(image, 0 * strokes())
    with pytest.raises(InputError, match="limit is 40"):
        segment_image(image, np.arange(image.size).reshape(SHAPE) % 50, find_all=True)
