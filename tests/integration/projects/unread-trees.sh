#!/usr/bin/env bash
# The tree of a build system whose tests kpack does not read is refused, since its programs alone may pass wrongly.
source "$(dirname "$0")/../../support/lib.sh"

need scons autoconf
mkdir -p by-scons/tests by-autoconf
echo 'int main(void) { return 0; }' >by-scons/tests/add.c
echo 'Program("tests/add_test", "tests/add.c")' >by-scons/SConstruct
exits 0 scons -C by-scons
refused 1 'by-scons is a build tree of SCons' --tests by-scons
mentions hint --tests '[[suite]]' --plain
refused 1 'by-scons/tests is in a build tree of SCons' --tests by-scons/tests
refused 1 'holds by-scons' --tests .
pack by-scons/tests/add_test
passes 1
pack by-scons/tests --plain
passes 1

printf 'AC_INIT([demo], [1])\nAC_OUTPUT\n' >by-autoconf/configure.ac
(cd by-autoconf && autoconf && ./configure >/dev/null)
cp by-scons/tests/add_test by-autoconf
refused 1 'of Autoconf' --tests by-autoconf

# Bazel needs a JVM, so these are only the files by which its trees are known.
bin=$PWD/output/execroot/_main/bazel-out/k8-fastbuild/bin
install -D by-scons/tests/add_test "$bin/add_test"
install -D by-scons/tests/add_test workspace/own/add_test
touch output/DO_NOT_BUILD_HERE
ln -s "$bin" workspace/bazel-bin
ln -s "${bin%/*/*}" workspace/bazel-out
for path in workspace workspace/bazel-bin; do
  refused 1 'of Bazel' --tests "$path"
  mentions hint 'bazel query'
done
pack workspace/own

# In a plain folder, the summary names every program that is not a test.
for name in check_{a..l}; do cp by-scons/tests/add_test "workspace/own/$name"; done
pack workspace/own
mentions 'not run as tests' check_{a..l}
