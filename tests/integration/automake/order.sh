#!/usr/bin/env bash
# Tests keep the order of the serial harness, of .NOTPARALLEL and of the rules between their logs.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/automake.sh"

am src <<<'SUBDIRS = serial single logs'
am src/serial <<'END'
AUTOMAKE_OPTIONS = serial-tests
TESTS_ENVIRONMENT = WORD=serial $(SHELL)
TESTS = z y x hard skip
XFAIL_TESTS = hard
END
am src/single <<<$'TESTS = z y x\n.NOTPARALLEL:'
for folder in serial single; do
  script src/$folder/z 'sleep 0.3; echo z >z.out'
  script src/$folder/y 'sleep 0.1; cp z.out y.out'
  script src/$folder/x 'cp y.out x.out'
done
echo 'test "$WORD" = serial && exit 99; exit 0' >src/serial/hard
echo 'exit 77' >src/serial/skip
am src/logs <<<$'TESTS = last.test middle.test first.test free\nlast.log: middle.log\nmiddle.log: first.log'
script src/logs/first.test 'sleep 0.3; echo "run $RUN"'
script src/logs/middle.test 'grep "run $RUN" first.log && : >middle.out'
script src/logs/last.test 'test -f middle.out'
script src/logs/free 'echo more >>free.log; echo other >test-suite.log; echo mine >free.trs'
generate src
configure
RUN=old exits 0 make -C build check
prints 'XFAIL: hard'
prints 'SKIP: skip'
rm build/*/*.out

pack build
rm -r src build
export RUN=new
exits 0 ./gpu-tests -j 8
mentions '10 passed' '0 failed' '2 skipped'
passes 3 logs/last.test
for shard in 1 2 3; do exits 0 ./gpu-tests --shard $shard/3; done
