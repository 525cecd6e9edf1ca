#!/usr/bin/env bash
# pytest applies the -k and -m of a part, together with those of the bundle's user.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
write tests/pytest.ini '[pytest]' 'markers = slow'
write tests/test_blas.py <<'END'
import pytest
def test_gemm_small(): pass
@pytest.mark.slow
def test_gemm_large(): assert False
def test_gemm_odd(): pass
def test_dot_small(): assert False
END
pack tests -k gemm -m 'not slow' --check
passes 2
passes 2 -k '' -m ''
passes 1 -k 'small or large'
passes 2 -m python3
refused 1 'no test is left' --tests tests -m 'not python3'
