import numpy  # noqa: F401 (loads BLAS)
from threadpoolctl import threadpool_limits

from smvgen.geometry.blas import _libraries, one_blas_thread


def threads():
    return {library["num_threads"] for library in _libraries().info()}


def test_overlapping_users_restore_the_setting_in_any_order():
    with threadpool_limits(2, "blas"):
        before = threads()
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = threads()
        second.__exit__(None, None, None)
        assert (during - {1}, threads()) == (set(), before)
