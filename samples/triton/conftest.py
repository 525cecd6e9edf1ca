"""Without a GPU, Triton's interpreter runs the kernels on the CPU."""

import os

import pytest
import torch

HAS_GPU = torch.cuda.is_available()
if not HAS_GPU:
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads this as each kernel is defined.


@pytest.fixture
def device():
    return "cuda" if HAS_GPU else "cpu"


def pytest_report_header():
    return "kernels run on " + (torch.cuda.get_device_name() if HAS_GPU else "the interpreter")
