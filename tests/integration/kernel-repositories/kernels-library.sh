#!/usr/bin/env bash
# The `kernels` library loads the build that kpack made, and a test that loads another build fails.
source "$(dirname "$0")/../../support/kernel_repository.sh"

use_python kernels
export HF_HUB_OFFLINE=1
universal
for folder in build/torch-cpu tests/other; do
  write "$folder/__init__.py" 'WHO = "stale"'
  write "$folder/_ops.py" ''
  write "$folder/metadata.json" '{"name": "my-kernel", "id": "_old", "version": 1, "license": "MIT", "python-depends": [], "backend": {"type": "cpu"}}'
done
write tests/test_it.py <<'END'
import pathlib, kernels
top = pathlib.Path(__file__).parent.parent

def test_by_id():
    assert kernels.get_kernel("someone/my-kernel", version=1).WHO == "fresh"

def test_by_path():
    for path in (top, top.resolve(), top / "build", top / "build/torch-cpu"):
        assert kernels.get_local_kernel(path).WHO == "fresh"
END
for path in tests .; do
  pack "$path" --check
  passes 2
done

write tests/test_it.py 'import pathlib, kernels' \
  'def test_other(): assert kernels.get_local_kernel(pathlib.Path(__file__).parent / "other").WHO == "stale"'
pack tests
exits 1 ./gpu-tests
mentions tests/other 'not the build'
