# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests of Python suites.
# shellcheck source=tests/support/project.sh
source "$(dirname "${BASH_SOURCE[0]}")/project.sh"
# shellcheck source=scripts/lib/pythons.sh
source "$root/scripts/lib/pythons.sh"
unset "${!PYTHON@}" "${!PYTEST_@}" KPACK_PYTHON CC CXX

need_python() {
  local name
  for name; do [[ -e $pythons/$name/.packages ]] || skip "the Python environment $name has not been made"; done
}

# use_python NAME: activates one of the environments that lab/make-pythons made.
use_python() {
  need_python "$1"
  PATH=$pythons/$1/bin:$PATH
}

# own_python: makes and activates ./venv, which has pytest, and sets $site to its site-packages.
own_python() {
  need_python plugins
  /usr/bin/python3 -m venv --without-pip venv
  site=$(echo "$PWD"/venv/lib/python3*/site-packages)
  cp -a "$pythons"/plugins/lib/python3*/site-packages/{_pytest,pytest,py.py,pytest-*,pluggy*,iniconfig*,packaging*,pygments*} "$site"
  PATH=$PWD/venv/bin:$PATH
}

# distribution NAME METADATA-LINE...: records the files in $site/NAME as an installed distribution.
distribution() {
  local info=$1-1.0.dist-info
  mkdir -p "$site/$info"
  printf '%s\n' 'Metadata-Version: 2.1' "Name: $1" 'Version: 1.0' "${@:2}" >"$site/$info/METADATA"
  (cd "$site" && find "$1"* -type f -printf '%p,,\n') >"$scratch/record"
  mv "$scratch/record" "$site/$info/RECORD"
}

# write PATH [LINE...]: writes a file from the lines or, if there are none, from standard input.
write() {
  mkdir -p "$(dirname "$1")"
  if (($# > 1)); then printf '%s\n' "${@:2}"; else cat; fi >"$1"
}

# Prints the outcomes in report.json, as "id=outcome ...", sorted.
results() { jq -r '.tests[] | "\(.id)=\(.outcome)"' report.json | LC_ALL=C sort | xargs -d '\n'; }
