import pytest
import torch
import triton
import triton.language as tl


@triton.jit
def add(left, right, out, size, block: tl.constexpr):
    places = tl.program_id(0) * block + tl.arange(0, block)
    inside = places < size
    total = tl.load(left + places, mask=inside) + tl.load(right + places, mask=inside)
    tl.store(out + places, total, mask=inside)


@pytest.mark.parametrize("size", [1, 256, 1000])
def test_add(size, device):
    left, right = torch.rand(2, size, device=device)
    out = torch.empty_like(left)
    add[(triton.cdiv(size, 256),)](left, right, out, size, block=256)
    torch.testing.assert_close(out, left + right)
