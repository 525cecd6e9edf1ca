# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests of Meson projects.
# shellcheck source=tests/support/python.sh
source "$(dirname "${BASH_SOURCE[0]}")/python.sh"
need /usr/bin/meson ninja
unset MALLOC_PERTURB_ {A,UB,M,T}SAN_OPTIONS
meson=/usr/bin/meson

# meson_build FOLDER [LANGUAGE...]: writes FOLDER/meson.build, with the opening line and then standard input.
meson_build() {
  local languages=''
  (($# == 1)) || languages=$(printf ", '%s'" "${@:2}")
  { echo "project('demo'$languages, version: '1.2.3')" && cat; } | write "$1/meson.build"
}

# set_up [OPTION...]: configures ./src in a new ./build with $meson, and builds the default target.
# shellcheck disable=SC2120
set_up() {
  rm -rf build
  exits 0 "$meson" setup build src "$@"
  exits 0 ninja -C build
}

# with_each_meson FUNCTION: calls the function with $meson set to the oldest, Debian's and the newest Meson.
with_each_meson() {
  need_python old-meson backends
  for meson in "$pythons/old-meson/bin/meson" /usr/bin/meson "$pythons/backends/bin/meson"; do "$1"; done
}

# Runs `meson test`, and prints its results from its own log, as in "a=OK b=EXPECTEDFAIL c=FAIL".
meson_verdicts() {
  "$meson" test -C build >"$out" 2>"$err" || [[ -s build/meson-logs/testlog.json ]]
  jq -r '(.name | sub("^.* [/-] "; "") | sub("^demo:"; "")) + "=" +
    (.result | if IN("OK", "SKIP", "EXPECTEDFAIL", "TIMEOUT") then . else "FAIL" end)' build/meson-logs/testlog.json |
    LC_ALL=C sort | xargs
}

# Prints the results in report.json in the same form.
bundle_verdicts() {
  jq -r '.tests[] | .id + "=" + if .expected_failure then "EXPECTEDFAIL" else
    {passed: "OK", skipped: "SKIP", timed_out: "TIMEOUT", failed: "FAIL", crashed: "FAIL"}[.outcome] end' report.json |
    LC_ALL=C sort | xargs
}

# run_away CODE [ARGUMENT...]: runs the bundle without the project's trees, and writes report.json.
run_away() {
  hide_project
  exits "$1" ./gpu-tests --json report.json "${@:2}"
  mv src.gone src
  mv build.gone build
}
