import numpy as np
import pytest


def random_matrix(rows, columns):
    return np.random.default_rng(seed=1).random((rows, columns), np.float32)


@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (16, 17)], ids="{0[0]}x{0[1]}".format)
def test_small(transpose, shape):
    matrix = random_matrix(*shape)
    np.testing.assert_array_equal(transpose(matrix), matrix.T)


def test_large(transpose, pytestconfig):
    matrix = random_matrix(pytestconfig.getoption("large"), 1000)
    np.testing.assert_array_equal(transpose(matrix), matrix.T)
