import axpy_kernel
import pytest
import torch

DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


@pytest.mark.parametrize("device", DEVICES)
def test_adds(device):
    x = torch.arange(1000, dtype=torch.float32, device=device)
    assert torch.equal(axpy_kernel.axpy(2, x, x), 3 * x)


def test_refuses_other_sizes():
    with pytest.raises(RuntimeError, match="must be alike"):
        axpy_kernel.axpy(2, torch.zeros(2), torch.zeros(3))
