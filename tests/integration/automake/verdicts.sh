#!/usr/bin/env bash
# Each test of TESTS has the outcome that `make check` gives, whichever driver judges the test.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/automake.sh"

am src <<<'SUBDIRS = codes soft tap own edited'
am src/codes <<'END'
TESTS = pass fail skip hard xfail xpass xskip xhard xcrash no_line no_mode
XFAIL_TESTS = xfail xpass xskip xhard xcrash
if NEVER
TESTS += absent
else
TESTS += conditional.test
endif
END
for name in pass:0 fail:1 skip:77 hard:99 xfail:1 xpass:0 xskip:77 xhard:99 conditional.test:3; do
  script "src/codes/${name%:*}" "exit ${name#*:}"
done
script src/codes/xcrash 'kill -SEGV $$'
echo 'exit 0' | install /dev/stdin src/codes/no_line
echo 'exit 0' >src/codes/no_mode

am src/soft <<<$'TESTS = xhard\nXFAIL_TESTS = xhard\nDISABLE_HARD_ERRORS = yes'
script src/soft/xhard 'exit 99'

am src/tap <<'END'
TEST_EXTENSIONS = .tap .lax
TAP_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/tap-driver.sh
LAX_LOG_DRIVER = $(TAP_LOG_DRIVER)
AM_LAX_LOG_DRIVER_FLAGS = --ignore-exit
LAX_LOG_DRIVER_FLAGS = --merge
AM_TESTS_FD_REDIRECT = 9>&1 2>&1
TESTS = good.tap bad.tap short.tap exits.tap errors.tap forgiven.lax merged.lax
END
script src/tap/good.tap 'echo 1..1; echo ok; echo not ok >&9'
script src/tap/bad.tap 'echo 1..1; echo not ok'
script src/tap/short.tap 'echo 1..2; echo ok'
script src/tap/exits.tap 'echo 1..1; echo ok; exit 1'
script src/tap/errors.tap 'echo 1..1; echo ok; echo not ok >&2'
cp src/tap/exits.tap src/tap/forgiven.lax
cp src/tap/errors.tap src/tap/merged.lax

# This driver takes a test's output for its result, and ignores the exit code.
am src/own <<<$'LOG_DRIVER = $(srcdir)/driver\nTESTS = says_pass says_fail says_skip'
script src/own/driver 'while [ "$1" != -- ]; do
  case $1 in --log-file) log=$2 ;; --trs-file) trs=$2 ;; esac; shift
done
shift; "$@" >"$log" || true; echo ":test-result: $(cat "$log")" >"$trs"'
script src/own/says_pass 'echo PASS; exit 1'
script src/own/says_fail 'echo FAIL'
script src/own/says_skip 'echo SKIP'

am src/edited <<<$'LOG_DRIVER = $(SHELL) $(srcdir)/test-driver\nTESTS = skip'
cp src/codes/skip src/edited

generate src 'AM_CONDITIONAL([NEVER], [false])' 'AC_REQUIRE_AUX_FILE([tap-driver.sh])'
sed 's/res=SKIP/res=FAIL/' src/test-driver >src/edited/test-driver
configure
expected=$(make_outcomes build)
same "$(wc -w <<<"$expected")" 24

pack build
mentions 'Automake build tree' '24 Automake tests'
lacks warning
same "$(inspect '.name, .version')" 'demo 1.2.3'
rm -r src build
exits 1 ./gpu-tests -v
same "$(bundle_outcomes)" "$expected"
