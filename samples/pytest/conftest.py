import subprocess
from pathlib import Path

import numpy as np
import pytest

PROGRAM = Path(__file__).with_name("transpose")
SKIPPED = 77


def pytest_addoption(parser):
    parser.addoption("--large", type=int, default=1024, help="the rows of the large matrix")


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def transpose(request):
    def run(matrix):
        command = [PROGRAM, request.param, *map(str, matrix.shape)]
        result = subprocess.run(command, input=matrix.tobytes(), capture_output=True, check=False)
        if result.returncode == SKIPPED:
            pytest.skip(result.stderr.decode())
        assert result.returncode == 0, result.stderr.decode()
        return np.frombuffer(result.stdout, np.float32).reshape(matrix.shape[::-1])

    return run
