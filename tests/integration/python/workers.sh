#!/usr/bin/env bash
# kpack handles -n itself, and gives each worker a GPU and an xdist name. An xdist group stays in one process.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
nvidia 80 80 80 80
write tests/test_a.py <<'END'
import os, pytest
def note(*words): print(*words, file=open(os.environ["TRACE"], "a"))
@pytest.mark.parametrize("n", range(6))
def test_alone(n, worker_id): note(worker_id, os.environ["CUDA_VISIBLE_DEVICES"])
@pytest.mark.xdist_group("together")
@pytest.mark.parametrize("n", range(6))
def test_grouped(n): note("group", os.getpid())
END
write kpack.toml 'format = 1' '[[suite]]' 'match = "pytest"' 'gpus = 1' 'platform = "nvidia"'
pack tests
CUDA_VISIBLE_DEVICES=2,3 passes 12 -n auto
same "$(grep gw "$TRACE" | cut -d ' ' -f 1 | sort -u | xargs)" 'gw0 gw1'
same "$(grep gw "$TRACE" | cut -d ' ' -f 2 | sort -u | wc -l)" 2
same "$(grep group "$TRACE" | sort -u | wc -l)" 1
