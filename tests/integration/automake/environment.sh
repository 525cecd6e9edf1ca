#!/usr/bin/env bash
# A test gets its log compiler, variables, redirections and folder as under `make check`.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/automake.sh"

am src <<'END'
SUBDIRS = fixed shell
export FROM_ABOVE = above
AM_MAKEFLAGS = PASSED_DOWN='a b'
END
am src/fixed <<'END'
TEST_EXTENSIONS = .txt
TXT_LOG_COMPILER = $(SHELL) $(srcdir)/judge
AM_TXT_LOG_FLAGS = one
TXT_LOG_FLAGS = 'two words'
AM_TESTS_ENVIRONMENT = A='x y'; export A; export B="$(PASSED_DOWN)";
TESTS_ENVIRONMENT = C=$(abs_srcdir)/input.txt
export PATH := $(abs_srcdir)/bin:$(PATH)
export SAME = same
TESTS = input.txt special.txt own_path
special.log: TXT_LOG_FLAGS = special
special.log: export ONLY = here
harness = check-TESTS
$(harness): export FOR_ALL = all
END
script src/fixed/judge 'echo "$*|$A|$B|$(cat "$C")|$FROM_ABOVE|$SAME|${ONLY-}|$FOR_ALL|$srcdir|$(tool)|$PWD" >"$SEEN/${3##*/}"'
script src/fixed/bin/tool 'echo tool'
script src/fixed/own_path 'echo "$0" >"$SEEN/own_path"'
echo data | tee src/fixed/input.txt >src/fixed/special.txt

am src/shell <<'END'
AM_TESTS_ENVIRONMENT = . $(srcdir)/setup.sh; if test -n "$$PLACE"; then WHERE=`echo $$PLACE`; fi; export WHERE; NAME=$$f:$@; export NAME;
AM_TESTS_FD_REDIRECT = 9>&2 <$(srcdir)/stdin
TESTS = reads.test
END
echo 'export SOURCED=yes' >src/shell/setup.sh
echo typed >src/shell/stdin
script src/shell/reads.test 'echo note >&9; echo "$0|$SOURCED|$WHERE|$NAME|$(cat)" >"$SEEN/reads"'
generate src
configure

mkdir in-place packed
same "$(SEEN=$PWD/in-place PLACE=target make_outcomes build)" \
  'fixed/input=PASSED fixed/own_path=PASSED fixed/special=PASSED shell/reads=PASSED'
SAME=same PLACE=packer PATH=$PATH:/only/when/packing pack build
lacks warning
kpack inspect --json gpu-tests >description
exits 1 grep /only/when/packing description
rm -r src build
SEEN=$PWD/packed PLACE=target passes 4
silent diff -r in-place packed
grep -q '^one special .*|a b|data|above|same|here|all|' packed/special.txt
