# shellcheck shell=bash
# Sourced by each integration test. The test starts in an empty folder, with a cache of its own.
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
trap 'fail "the command at line $LINENO failed: $BASH_COMMAND"' ERR

fail() {
  printf 'FAILED at line %s: %s\n' "${BASH_LINENO[-2]}" "$*"
  tail -n 60 "$out" "$err" | cut -c 1-300
  exit 1
} >&2

skip() {
  [[ ! ${KPACK_REQUIRE_ALL:-} ]] || fail "may not skip here: $*"
  printf '%s: %s\n' "$test_name" "$*" | tee -a "${KPACK_SKIP_LOG:-/dev/null}"
  exit 77
}

need() {
  local tool
  for tool; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done
}

# --- Running, and checking what came out

# exits CODE COMMAND... keeps its output in $out and $err.
exits() {
  local expected=$1 status=0
  shift
  "$@" >"$out" 2>"$err" || status=$?
  ((status == expected)) || fail "'$*' exited with $status, and not $expected"
}

pack() { exits 0 kpack bundle --tests "$@"; }

prints() { { [[ $1 ]] && grep -aqF -- "$1" "$out" "$err"; } || fail "it did not print: $1"; }
lacks() { ! grep -aqF -- "$1" "$out" "$err" || fail "it printed: $1"; }
same() { [[ $1 == "$2" ]] || fail "got '$1', and not '$2'"; }
ends_with() { same "$(tail -n 1 "$out")" "$1"; }
absent() { [[ ! -e $1 && ! -L $1 ]] || fail "$1 is there"; }

# refused CODE TEXT ARGUMENT...: packing fails, says TEXT and a remedy, and leaves nothing behind.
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

# The outcomes of a run with -v, as "Case=OUTCOME ...", sorted.
outcomes() {
  sed -nE 's/^([^ ]*::)?([^ ]+) ([A-Z ]+) \([0-9.]+ s\)$/\2=\3/p' "$out" | LC_ALL=C sort | xargs
}

inspect() { kpack inspect --json gpu-tests | jq -r "$1" | xargs -d '\n'; }
xpath() { xmllint --xpath "$1" report.xml; }
report() { jq -r "$1" report.json | xargs -d '\n'; }

# Of the scripted cases since the last call: their names in order, or how many processes ran them.
ran() { cut -d ' ' -f 1 "$TRACE" | xargs && rm "$TRACE"; }
processes() { cut -d ' ' -f 2 "$TRACE" | sort -u | wc -l && rm "$TRACE"; }

wait_until() {
  local _
  for _ in {1..600}; do
    if "$@"; then return; fi
    sleep 0.05
  done
  fail "gave up waiting for: $*"
}

# A zombie that nobody has reaped counts as gone.
is_gone() { ! grep -qsE '^State:\s+[^Z[:space:]]' "/proc/$1/status"; }

# flip_bit FILE OFFSET [BIT]
flip_bit() {
  local byte
  byte=$(od -An -tu1 -j "$2" -N 1 "$1")
  printf '%b' "\\0$(printf %o $((byte ^ 1 << ${3:-0})))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# --- Making inputs

# script PATH COMMANDS
script() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\nset -e\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

# program PATH C-SOURCE [FLAG...]
program() {
  local headers=(dlfcn.h locale.h stdio.h stdlib.h string.h unistd.h)
  mkdir -p "$(dirname "$1")"
  { printf '#include <%s>\n' "${headers[@]}" && printf '%s\n' "$2"; } |
    "${compiler:-gcc}" -D_GNU_SOURCE -x c - -x none -Wl,--no-as-needed -o "$1" "${@:3}"
}

# library PATH C-SOURCE [FLAG...]. Its SONAME is its file's name.
library() { program "$1" "$2" -shared -fPIC "-Wl,-soname,${1##*/}" "${@:3}"; }

# A library whose answer() gives a number, and a program that passes if it gets that number.
answering() { library "$1" "int answer(void) { return $2; }" "${@:3}"; }
asking() { program "$1" "int answer(void); int main(void) { return answer() != $2; }" "${@:3}"; }

# opening PATH NAME NUMBER [FLAG...]: as asking, but through dlopen.
opening() {
  program "$1" "int main(void) {
    void* library = dlopen(\"$2\", RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    return ((int (*)(void))dlsym(library, \"answer\"))() != $3;
  }" "${@:4}"
}

# fixture NAME PATH: one of the programs of fixtures/.
fixture() {
  [[ -x $fixtures/$1 ]] || skip "$1 was not built, for want of its framework"
  install -D "$fixtures/$1" "$2"
}

# scripted FRAMEWORK PATH LINE...: a program whose cases do as the lines say: see fixtures/script.hpp.
# Each case notes its name and its process in $TRACE.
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

need_hosts() {
  local name
  need_sandbox
  (($#)) || set -- "${all_hosts[@]}"
  for name; do
    [[ -d $KPACK_DEV_CACHE/hosts/$name ]] || skip "the stand-in host $name has not been made"
  done
}

on_host() { "$root/tests/support/lab/on-host" "$@"; }

# sandbox BWRAP-OPTION... COMMAND...: this machine, with some mounts changed.
sandbox() { bwrap --unshare-user --dev-bind / / "$@"; }
