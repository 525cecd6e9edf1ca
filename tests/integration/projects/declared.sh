#!/usr/bin/env bash
# kpack.toml's kernels and tests are generated, built and cleaned, and nothing of the user's is lost.
source "$(dirname "$0")/../../support/project.sh"

need nvcc
mkdir kernels tests
echo 'int twice(int);' >kernels/twice.h
echo 'int twice(int n) { return 2 * n; }' >kernels/twice.cpp
echo '__global__ void k() {} int twice(int n) { return n + n; }' >kernels/twice.cu
echo 'int other() { return 0; }' >kernels/other.cpp
printf '%s\n' '#include "twice.h"' 'int main() { return twice(2) != 4; }' >tests/twice_test.cpp
echo 'int other(); int main() { return other(); }' >tests/other_test.cpp
settings '[[kernel]]' 'name = "twice"' 'sources = ["kernels/twice.cu"]' 'architectures = ["sm_80"]' \
  '[[kernel]]' 'name = "twice"' 'sources = ["kernels/twice.cpp"]' '[[kernel]]' 'name = "other"' 'sources = "kernels/o*.cpp"' \
  '[[suite]]' 'sources = ["tests/twice_test.cpp"]' 'kernels = ["twice"]' 'labels = ["maths"]' \
  '[[suite]]' 'sources = ["tests/other_test.cpp"]' 'kernels = ["other"]'
exits 4 kpack generate
mentions twice backends cuda cpu
exits 0 kpack generate --backend cpu --kernel twice
exits 0 cmake -S kpack-build/declared -B by-hand
exits 0 cmake --build by-hand
same "$(ls by-hand/tests)" twice_test
exits 4 kpack generate --kernel twise

exits 0 kpack bundle --backend cpu
passes 2
passes 1 -m maths
exits 0 kpack bundle --backend cuda
same "$(inspect '.gpu.device_code[].path')" 'kernels/twice.fatbin root/twice_test'
passes 2 --allow-no-gpu

echo '# Mine.' >>kpack-build/declared/CMakeLists.txt
echo mine >kpack-build/notes.txt
exits 1 kpack generate --backend cpu
mentions 'hint: ' --force
exits 0 kpack clean --dry-run
[[ -e gpu-tests ]] || fail 'a dry run removed the bundle'
exits 0 kpack clean
absent gpu-tests
same "$(find kpack-build -type f | sort | xargs)" 'kpack-build/declared/CMakeLists.txt kpack-build/notes.txt'
exits 0 kpack clean --force
same "$(find kpack-build -mindepth 1)" kpack-build/notes.txt
