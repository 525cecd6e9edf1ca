#!/usr/bin/env bash
# kpack init writes a file that packs, and replaces none without --force.
source "$(dirname "$0")/../../support/project.sh"

exits 1 kpack init
prints 'no tests'
script tests/a_test true
install -D "$root/samples/opencl/saxpy.cl" kernels/saxpy.cl
exits 0 kpack init
exits 0 kpack validate
exits 0 kpack bundle
same "$(inspect '.name, .suites[].id, .gpu.device_code[].path')" 'work a_test kernels/saxpy.cl'
echo '# Mine.' >>kpack.toml
exits 1 kpack init
grep -q Mine kpack.toml
rm -r tests
exits 1 kpack validate
mentions kpack.toml:3:9: tests 'not there'
lists . </dev/null
exits 0 kpack init --force
grep -qxF 'tests = ["."]' kpack.toml

# A project's own declarations say what its tests are, so its tests folder is not named.
for declarations in meson.build Makefile.am; do
  mkdir -p "$scratch/$declarations/tests"
  cd "$scratch/$declarations" || exit
  : >"$declarations"
  exits 0 kpack init
  grep -qxF 'tests = ["."]' kpack.toml
done
