#!/usr/bin/env bash
# The helpers of tests/support fail when they should, and a failed command never satisfies a check.
# shellcheck disable=SC2016 # The inner tests expand their own code.
source "$(dirname "$0")/../../support/lib.sh"

# The verdicts here use no helper, since a broken helper would then approve of itself.
# gives STATUS CODE [TEXT]: a test that consists of CODE exits with STATUS, and prints TEXT.
gives() {
  local status=0
  printf '%s\n' "source '$root/tests/support/project.sh'" "$2" true >inner.sh
  env -u KPACK_REQUIRE_ALL -u KPACK_SKIP_LOG bash inner.sh >log 2>&1 || status=$?
  if ((status != $1)) || [[ $(<log) != *"${3:-}"* ]]; then
    printf 'this should exit with %s and print "%s", but exited with %s:\n%s\n%s\n' "$1" "${3:-}" "$status" "$2" "$(<log)"
    exit 1
  fi
}
accepts() { gives 0 "$1"; }
rejects() { gives 1 "$1" "${2:-FAILED at line 2}"; }

# A failure counts wherever it happens.
rejects 'false'
rejects 'helper() { false; true; }; helper'
rejects 'same "$(ls missing)" ""' 'ls missing'
rejects 'same "$(cat missing)" "$(cat missing-too)"'
rejects 'same "$(false | sort)" ""'
rejects 'same "$(false; echo a)" a'
rejects 'helper() { false; echo a; }; same "$(helper)" a'
rejects 'diff <(false) <(false)'
rejects 'for word in $(false); do :; done'
rejects '[[ ! $(false) ]]'
rejects '(same a b) || true'
rejects 'helper() { same a b; }; exits 1 helper' "got 'a'"
rejects ': "$(false)"; skip no reason'
accepts 'same "$(true)" ""; same "$(false || echo a)" a'
gives 77 'need no-such-tool' no-such-tool
rejects 'KPACK_REQUIRE_ALL=1 skip no reason' 'may not skip'

accepts 'exits 3 sh -c "echo one two; echo three >&2; exit 3"; prints two; prints three; lacks four; mentions two one; ends_with "one two"'
for check in 'prints four' 'prints ""' 'lacks two' 'lacks three' 'lacks ""' 'mentions one three' 'mentions ""' mentions 'ends_with one'; do
  rejects "exits 0 sh -c 'echo one two; echo three >&2'; $check"
done
rejects 'exits 0 false'
rejects 'exits 1 true'
rejects 'exits 0'
rejects 'lacks anything'
rejects 'exits 0 echo a; rm "$err"; lacks b'
rejects 'same a b'
rejects 'same a a a'

accepts 'silent true; absent missing'
rejects 'silent false'
rejects 'silent echo a'
rejects 'silent sh -c "echo a >&2"'
rejects 'absent .'
rejects 'absent ""'
rejects 'ln -s missing link; absent link'
rejects 'is_gone "" || true'
rejects 'is_gone $$'

# The helpers that read a report fail when there is none.
accepts 'echo "{\"a\": [1, 2]}" >report.json; same "$(report ".a[]")" "1 2"'
rejects ': >report.json; same "$(report ".a[]")" ""'
for reader in 'report .a' 'inspect .a' 'doctor .a' 'xpath /a' ran processes claimed ctest_outcomes; do
  rejects ": \"\$($reader)\""
done
rejects 'script gpu-tests "echo {}; exit 1"; : "$(doctor .a)"'
rejects 'mkdir build; : "$(ctest_outcomes)"'
accepts 'script gpu-tests "echo 2 passed, 0 failed, 0 skipped"; passes 2'
rejects 'script gpu-tests "echo 2 passed, 0 failed, 1 skipped"; passes 2'
rejects 'script gpu-tests "echo 2 passed, 0 failed, 0 skipped; exit 1"; passes 2'
accepts 'kpack() { echo cause; echo "hint: remedy"; return 1; }; refused 1 cause'
rejects 'kpack() { echo cause; return 1; }; refused 1 cause'
rejects 'kpack() { echo cause; echo "hint: remedy"; touch left; return 1; }; refused 1 cause'

# Only `too_slow` earns another attempt.
accepts 'try() { ((timeout > 2)) || too_slow; }; with_growing_timeout try; same "$timeout" 8'
rejects 'with_growing_timeout too_slow'
rejects 'try() { ((timeout > 2)); true; }; with_growing_timeout try'
two='printf "%s TIMED OUT (2.0 s)\n" a::A.One b >"$out"'
accepts "$two; timed_out_only A.One b"
rejects "$two; timed_out_only A.One"
