from amda_model.subject_detector.examples import split_photos
from benchmarks.accuracy_composition import centroid_errors, steady_shares


def test_the_subject_is_located_on_photos_that_the_detector_never_saw(real_data):
    _, set_aside = split_photos(real_data / "ecssd")
    errors = centroid_errors(set_aside)
    assert errors["detector"].mean() <= 0.035
    assert errors["detector"][errors["centre"] > 0.1].mean() <= 0.045


def test_mirroring_and_resizing_hardly_change_a_feature(real_data):
    photos = sorted((real_data / "fcdb" / "images").iterdir())[::6]
    assert steady_shares(photos).to_numpy().min() >= 0.9
