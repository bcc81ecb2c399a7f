import os

import pytest

from urqa import UrqaError
from urqa.runtime.parallel import forked


@pytest.mark.parametrize("processes", [0, 2])
def test_results_and_faults_reach_the_caller(processes):
    with forked(lambda divisor: (6 // divisor, os.getpid()), processes) as start:
        value, pid = start(2)()
        assert (value, pid != os.getpid()) == (3, bool(processes))
        with pytest.raises(ZeroDivisionError):
            start(0)()


def test_a_worker_that_dies_is_one_line():
    with pytest.raises(UrqaError, match="worker process was killed"), forked(os._exit, 1) as start:
        start(1)()
