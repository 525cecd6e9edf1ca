# shellcheck shell=bash
# Helpers that every integration test sources. A test starts in an empty folder, with its own cache.
#
# Any command that fails makes the test fail, even inside a helper, a pipeline, $(...) or <(...).
# For example, `same "$(ls missing)" ''` fails, although the two strings are equal. A subshell cannot
# end the test, so `fail` leaves its message in a file, which is examined when the test exits.
#
# Bash hides failures in one place: anywhere inside a condition, which includes the left side of
# && and ||. So run a command first, and test its result afterwards.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

test_name=$(basename "$(dirname "$0")")/$(basename "$0" .sh)
fixtures=$KPACK_BUILD/tests/fixtures
all_hosts=(glibc-2.12 glibc-2.17 glibc-2.28 glibc-2.41 musl empty)
make_scratch
scratch=$(realpath "$scratch")
mkdir "$scratch/work"
cd "$scratch/work" || exit
export KPACK_CACHE_DIR=$scratch/cache
export TRACE=$scratch/trace
unset NO_COLOR LD_LIBRARY_PATH KPACK_ALLOW_NO_GPU {CUDA,HIP,ROCR}_VISIBLE_DEVICES "${!GTEST_@}"
out=$scratch/stdout
err=$scratch/stderr
touch "$out" "$err"

# --- Ending the test

# fail MESSAGE: records the first failure, with the end of the last command's output.
fail() {
  if [[ ! -e $scratch/failure ]]; then
    {
      printf 'FAILED at line %s: %s\n' "${BASH_LINENO[-2]}" "$*"
      tail -n 60 "$out" "$err" | cut -c 1-300 || true
    } >"$scratch/failure"
  fi
  exit 1
}

skip() {
  [[ ! ${KPACK_REQUIRE_ALL:-} ]] || fail "may not skip here: $*"
  printf '%s: %s\n' "$test_name" "$*" | tee -a "${KPACK_SKIP_LOG:-/dev/null}"
  exit 77
}

# A test that starts servers redefines this function to stop them. No test may set its own EXIT trap.
clean_up() { :; }

finish() {
  local status=$?
  clean_up
  if [[ -e $scratch/failure ]]; then
    cat "$scratch/failure" >&2
    status=1
  fi
  rm -rf --one-file-system "$scratch"
  exit "$status"
}

trap finish EXIT
trap 'fail "the command at ${BASH_SOURCE[0]##*/}:$LINENO failed: $BASH_COMMAND"' ERR

# need TOOL...: skips the test unless each tool is installed.
need() {
  local tool
  for tool; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done
}

# need_spare_trees: skips the test unless the cache is on a file system that is known to show every write.
need_spare_trees() {
  [[ $(stat -f -c %T "$scratch") =~ ^(ext2/ext3|xfs|btrfs|overlayfs)$ ]] || skip "$scratch is on a file system that may hide writes"
}

# --- Running commands, and checking their results

# exits CODE COMMAND...: runs the command, checks its exit code, and keeps its output in $out and $err.
exits() {
  local expected=$1 status=0
  shift
  (($#)) || fail 'exits was given no command'
  if declare -F -- "$1" >/dev/null; then
    ("$@") >"$out" 2>"$err" || status=$? # If a function ended the test here, its message would go to $err.
  else
    "$@" >"$out" 2>"$err" || status=$?
  fi
  ((status == expected)) || fail "'$*' exited with $status, and not $expected"
}

pack() { exits 0 kpack bundle --tests "$@"; }

# prints TEXT, lacks TEXT: whether the output of the last `exits` contains the text.
prints() { { [[ $1 ]] && grep -aqF -- "$1" "$out" "$err"; } || fail "it did not print: $1"; }
lacks() {
  local status=0
  [[ -s $out || -s $err ]] || fail "there is no output in which to look for: $1"
  grep -aqF -- "$1" "$out" "$err" || status=$?
  ((status == 1)) || fail "it printed: $1"
}

# mentions WORDS...: a single line of that output contains all of the words, in any order.
# Use it for a message whose facts matter and whose phrasing does not.
mentions() {
  local lines words
  (($#)) || fail 'mentions was given no words'
  lines=$(cat "$out" "$err" | tr -d '\0')
  for words; do
    { [[ $words ]] && lines=$(grep -aF -- "$words" <<<"$lines"); } || fail "no line has all of: ${*@Q}"
  done
}

# same ACTUAL EXPECTED
same() {
  [[ ! -e $scratch/failure ]] || exit 1
  (($# == 2)) || fail "same takes two arguments, and got $#: $*"
  [[ $1 == "$2" ]] || fail "got '$1', and not '$2'"
}

# silent COMMAND...: the command succeeds and prints nothing. It leaves $out and $err alone.
silent() {
  local output
  (($#)) || fail 'silent was given no command'
  output=$("$@" 2>&1) || fail "'$*' exited with $?: $output"
  [[ ! $output ]] || fail "'$*' printed: $output"
}

ends_with() { same "$(tail -n 1 "$out")" "$1"; }
absent() { [[ $1 && ! -e $1 && ! -L $1 ]] || fail "'$1' is there, or is not a path"; }

# refused CODE TEXT ARGUMENT...: `kpack bundle` fails, prints TEXT and a hint, and leaves no file behind.
refused() {
  local code=$1 text=$2 before
  shift 2
  before=$(ls -A)
  exits "$code" kpack bundle "$@"
  prints "$text"
  prints 'hint: '
  same "$(ls -A)" "$before"
}

# passes N [ARGUMENT...]: ./gpu-tests passes N tests, and has no other result.
passes() {
  exits 0 ./gpu-tests "${@:2}"
  ends_with "$1 passed, 0 failed, 0 skipped"
}

# Prints the outcomes of the last run with -v, sorted, as in "A.One=PASSED A.Two=TIMED OUT".
outcomes() {
  sed -nE 's/^([^ ]*::)?([^ ]+) ([A-Z ]+) \([0-9.]+ s\)$/\2=\3/p' "$out" | LC_ALL=C sort | xargs
}

# query FILTER [FILE]: prints jq's results on one line. Unlike jq, it fails if the input is empty.
query() { jq -nr "input | ($1)" "${@:2}" | xargs -d '\n'; }

# Each applies a filter: to the description of ./gpu-tests, to report.json, or to report.xml.
inspect() { kpack inspect --json gpu-tests | query "$1"; }
report() { query "$1" report.json; }
xpath() { xmllint --xpath "$1" report.xml; }

# host_need NAME: prints what ./gpu-tests needs the target to supply under that name, as "KIND NEEDED-BY".
host_need() { inspect ".host_needs[] | select(.name == \"$1\") | .kind, .needed_by"; }

# result ID: prints that test's outcome and message from report.json, as in "skipped: no device here".
result() { report ".tests[] | select(.id == \"$1\") | \"\(.outcome): \(.message)\""; }

# `ran` prints the names of the scripted cases that ran since the last call of either function, in
# order. `processes` prints how many processes ran them.
ran() {
  cut -d ' ' -f 1 "$TRACE" | xargs
  rm "$TRACE"
}
processes() {
  cut -d ' ' -f 2 "$TRACE" | sort -u | wc -l
  rm "$TRACE"
}

# --- Waiting and timeouts

# wait_until COMMAND...: repeats the command until it succeeds, for at least two minutes.
wait_until() {
  local _
  for _ in {1..2400}; do
    if "$@"; then return; fi
    sleep 0.05
  done
  fail "gave up waiting for: $*"
}

# is_gone PID: the process has ended. A zombie that nobody has reaped counts as ended.
is_gone() {
  [[ $1 =~ ^[0-9]+$ ]] || fail "'$1' is not a process id"
  ! grep -qsE '^State:\s+[^Z[:space:]]' "/proc/$1/status"
}

# with_growing_timeout FUNCTION [ARGUMENT...]: for a test that has to sit out a timeout.
#
# A short timeout keeps the suite quick, but on a loaded machine it can strike before the test has
# reached the step that hangs. So the function gets 2 seconds in $timeout. If it finds that the
# timeout came early, it calls `too_slow`, and is run again with a longer one. A check that fails in
# the function still fails the test at once.
with_growing_timeout() {
  local was_too_slow
  for timeout in 2 8 32; do
    was_too_slow=''
    "$@"
    [[ $was_too_slow ]] || return 0
  done
  fail "$1 ran out of time, even with a timeout of $timeout s"
}
too_slow() { was_too_slow=yes; }

# timed_out_only CASE...: whether no other case timed out in the last run with -v.
timed_out_only() {
  local name
  while read -r name; do
    [[ " $* " == *" $name "* ]] || return 1
  done < <(outcomes | grep -oP '[^ ]+(?==TIMED OUT)' || true)
}

# --- Making inputs

# flip_bit FILE OFFSET [BIT]
flip_bit() {
  local byte
  byte=$(od -An -tu1 -j "$2" -N 1 "$1")
  printf '%b' "\\0$(printf %o $((byte ^ 1 << ${3:-0})))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# script PATH COMMANDS: writes an executable shell script.
script() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\nset -e\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

# program PATH C-SOURCE [FLAG...]: compiles a program, with the common headers included.
program() {
  local headers=(dlfcn.h locale.h stdio.h stdlib.h string.h unistd.h)
  mkdir -p "$(dirname "$1")"
  { printf '#include <%s>\n' "${headers[@]}" && printf '%s\n' "$2"; } |
    "${compiler:-gcc}" -D_GNU_SOURCE -x c - -x none -Wl,--no-as-needed -o "$1" "${@:3}"
}

# library PATH C-SOURCE [FLAG...]: compiles a shared library whose SONAME is its file name.
library() { program "$1" "$2" -shared -fPIC "-Wl,-soname,${1##*/}" "${@:3}"; }

# answering PATH NUMBER [FLAG...]: compiles a library whose answer() returns the number.
answering() { library "$1" "int answer(void) { return $2; }" "${@:3}"; }

# asking PATH NUMBER [FLAG...]: compiles a program that passes if answer() returns the number.
asking() { program "$1" "int answer(void); int main(void) { return answer() != $2; }" "${@:3}"; }

# opening PATH NAME NUMBER [FLAG...]: like `asking`, but the program loads the library NAME with dlopen.
opening() {
  program "$1" "int main(void) {
    void* library = dlopen(\"$2\", RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    return ((int (*)(void))dlsym(library, \"answer\"))() != $3;
  }" "${@:4}"
}

# fixture NAME PATH: copies a program that was built from tests/fixtures.
fixture() {
  [[ -x $fixtures/$1 ]] || skip "$1 was not built, because its framework is not installed"
  install -D "$fixtures/$1" "$2"
}

# scripted FRAMEWORK PATH LINE...: makes a test program with one case for each line, such as
# 'A.Crashes say crash'. tests/fixtures/script.hpp has the syntax. Each case that runs appends its
# name and its process id to $TRACE.
scripted() {
  fixture "$1_scripted" "$2"
  printf '%s\n' "${@:3}" >"$2.cases"
}
gtest() { scripted gtest "$@"; }

# --- Other machines

need_sandbox() {
  need bwrap
  if ! bwrap --unshare-user --disable-userns --dev-bind / / true || ! unshare -rm true; then
    skip 'no user namespace can be made here'
  fi
}

# need_hosts [NAME...]: skips the test unless lab/make-hosts has made these hosts, by default all six.
need_hosts() {
  local name
  need_sandbox
  (($#)) || set -- "${all_hosts[@]}"
  for name; do
    [[ -d $KPACK_DEV_CACHE/hosts/$name ]] || skip "the stand-in host $name has not been made"
  done
}

# on_host NAME [BWRAP-OPTION... --] COMMAND...: runs the command on a stand-in host.
on_host() { "$root/tests/support/lab/on-host" "$@"; }

# sandbox BWRAP-OPTION... COMMAND...: runs the command on this machine, with some mounts changed.
sandbox() { bwrap --unshare-user --dev-bind / / "$@"; }
