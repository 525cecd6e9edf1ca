# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests of Automake projects.
# shellcheck source=tests/support/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

need autoreconf automake libtoolize make
unset MAKEFLAGS MAKELEVEL

# am FOLDER: writes FOLDER/Makefile.am from standard input.
am() { mkdir -p "$1" && cat >"$1/Makefile.am"; }

# generate FOLDER [MACRO...]: writes FOLDER/configure.ac, with the macros and every Makefile.am
# outside FOLDER/sub, and runs autoreconf.
generate() {
  local makefiles
  makefiles=$(cd "$1" && find . -path ./sub -prune -o -name Makefile.am -printf '%P\n' | sed 's/\.am$//' | xargs)
  printf '%s\n' 'AC_INIT([demo], [1.2.3])' 'AC_CONFIG_AUX_DIR([.])' 'AM_INIT_AUTOMAKE([foreign subdir-objects])' "${@:2}" \
    "AC_CONFIG_FILES([$makefiles])" AC_OUTPUT >"$1/configure.ac"
  exits 0 autoreconf --install "$1"
}

# configure [OPTION...]: configures ./src in ./build.
# shellcheck disable=SC2120
configure() {
  mkdir -p build
  exits 0 env -C build ../src/configure "$@"
}

# make_outcomes TREE: runs `make check`, and prints what the .trs files say in the form of `outcomes`,
# without the tests' extensions. An expected failure counts as skipped.
make_outcomes() {
  local report outcome
  make -k -C "$1" check &>"$scratch/make.log" || (($? == 2))
  for report in $(cd "$1" && find . -name '*.trs' -printf '%P\n'); do
    outcome=SKIPPED
    if grep -q '^:test-result: PASS' "$1/$report"; then outcome=PASSED; fi
    if grep -qE '^:test-result: (FAIL|XPASS|ERROR)' "$1/$report"; then outcome=FAILED; fi
    echo "${report%.trs}=$outcome"
  done | grep . | LC_ALL=C sort | xargs
}

# The same for the last run of a bundle with -v.
bundle_outcomes() { outcomes | sed -E 's/=CRASHED/=FAILED/g; s/\.[a-z]+=/=/g' | tr ' ' '\n' | LC_ALL=C sort | xargs; }

# Prints the names, sizes and times of all that is in the folders.
fingerprint() { find "$@" -printf '%p %s %T@\n' | sort | md5sum; }
