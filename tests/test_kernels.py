import numpy as np

from smvgen.kernels import INTERPRETED_STEPS, Kernel


@Kernel
def square(value):
    return value * value


@Kernel
def sum_of_squares(values):
    total = 0.0
    for value in values:
        total += square(value)
    return total


def test_a_kernel_is_interpreted_until_a_large_job_compiles_it():
    values = np.arange(4.0)
    assert sum_of_squares.sized(4) is sum_of_squares.function
    assert sum_of_squares(values) == 14
    compiled = sum_of_squares.sized(INTERPRETED_STEPS + 1)
    assert compiled is not sum_of_squares.function
    assert compiled(values) == 14
    assert sum_of_squares.sized(4) is compiled
