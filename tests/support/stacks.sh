# shellcheck shell=bash
# Helpers for the tests of stacks, in addition to those of lib.sh.
# shellcheck source=tests/support/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# stacks_of ID: puts that test's stacks from report.json in $out, for `prints`, `mentions` and `lacks`.
stacks_of() { exits 0 jq -er ".tests[] | select(.id == \"$1\") | .stacks" report.json; }

# has_no_stacks ID: report.json has that test, without stacks.
has_no_stacks() { same "$(report ".tests[] | select(.id == \"$1\") | has(\"stacks\")")" false; }

# top_frames COUNT: prints the functions of the first frames in $out.
top_frames() { sed -nE 's/^ +#[0-9]+ (.*) (in [^ ]+|\(inlined\))$/\1/p' "$out" | sed -nE "s/ at [^ ]+$//; 1,$1p" | xargs -d '\n'; }

# threaded PATH C-SOURCE [FLAG...]: like `program`, with debug information, threads and signals.
threaded() {
  program "$1" "$(printf '#include <%s.h>\n' pthread signal sys/prctl sys/wait)
$2" -g -pthread "${@:3}"
}

# hangs COMMAND...: runs a bundle until its tests time out. Each test must print "ready" just before it hangs.
hangs() { with_growing_timeout time_out_once "$@"; }
time_out_once() {
  exits 1 "$@" --timeout "${timeout:?}" --json report.json
  [[ $(report '[.tests[].output // "" | contains("ready")] | all') == true ]] || too_slow
}
