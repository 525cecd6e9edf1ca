from ._ops import ops


def axpy(factor, x, y):
    """Returns factor * x + y."""
    return ops.axpy(factor, x, y)
