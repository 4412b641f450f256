import subprocess
import sys

PROGRAM = """
import sys
from conescope.app.start_up import hasten
hasten()
import numpy as np, scipy.io
assert "numpy.f2py.f2py2e" not in sys.modules and "numpy.testing._private" not in sys.modules
from numpy.polynomial import Polynomial
np.testing.assert_allclose(np.fft.fft([1, 1]), [2, 0])
print(Polynomial([1, 2])(3), np.ma.masked_less([1, 5], 2).sum())
"""


def test_the_parts_of_numpy_that_are_put_off_load_when_used_and_not_before():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("7.0 5\n", "")


def test_leaving_at_once_keeps_the_output_and_the_status():
    program = "from conescope.app.start_up import leave; print('kept', end=''); leave(3)"
    done = subprocess.run([sys.executable, "-E", "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr, done.returncode) == ("kept", "", 3)
