"""What one half of a real experiment predicts of the other."""

import numpy as np

from tempomix.reproduction.halves import HALVINGS, compare_halves, halves_of


def test_the_default_answer_comes_back_in_the_other_half(public_data):
    errors = []
    for name, halving in HALVINGS.items():
        if not halving.calibrated:
            continue
        found = compare_halves(*halves_of(public_data / halving.dataset, halving))
        recommended = list(map(int, found["clusters by seed"].split()))
        assert min(recommended) >= 3, name
        assert max(recommended) - min(recommended) <= 1, name
        assert found["real"] >= 0.65, name
        assert abs(found["bias, 2-12"]) <= 0.07, name
        assert found["core"] >= 0.4, name
        assert found["core returned"] >= 0.88, name
        errors.append(found["error, 2-12"])
    assert np.mean(errors) <= 0.07
