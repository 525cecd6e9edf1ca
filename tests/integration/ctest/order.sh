#!/usr/bin/env bash
# CTest's dependencies, fixtures and resource locks are respected, even in a selection or a shard.
source "$(dirname "$0")/../../support/project.sh"

lists src <<'END'
function(sh name script)
  add_test(NAME ${name} COMMAND sh -c "echo ${name} >>$TRACE && ${script}")
  set_tests_properties(${name} PROPERTIES LABELS all ${ARGN})
endfunction()
sh(compare "test -f made" DEPENDS make)
sh(stop "rm db" FIXTURES_CLEANUP db)
sh(query "sleep 0.1 && test -f db" FIXTURES_REQUIRED db)
sh(make "sleep 0.1 && touch made")
sh(start "sleep 0.1 && touch db" FIXTURES_SETUP db)
foreach(n 1 2 3)
  sh(locked-${n} "mkdir lock && sleep 0.05 && rmdir lock" RESOURCE_LOCK device)
  sh(wide-${n} "mkdir wide && sleep 0.05 && rmdir wide" PROCESSORS 3)
endforeach()
sh(serial "sleep 0.1 && test ! -e lock -a ! -e wide" RUN_SERIAL ON)
sh(broken-start "false" FIXTURES_SETUP broken LABELS broken)
sh(victim "true" FIXTURES_REQUIRED broken LABELS broken)
sh(broken-stop "true" FIXTURES_CLEANUP broken LABELS broken)
sh(after-failure "true" DEPENDS broken-start LABELS broken)
END
build
pack build
passes 12 -m 'not broken' -j4
passes 12 -m 'not broken' --shuffle=5
rm "$TRACE"
passes 2 compare
same "$(ran)" 'make compare'
passes 3 -k query -j4
same "$(ran)" 'start query stop'
same "$(./gpu-tests --list query | xargs)" 'stop query start'
exits 1 ./gpu-tests compare --deselect make
rm "$TRACE"

for shard in 1 2 3 4; do exits 0 ./gpu-tests -m 'not broken' --shard $shard/4; done
same "$(ran | tr ' ' '\n' | sort | uniq -c | awk '$1 == 1' | wc -l)" 12

exits 1 ./gpu-tests -v -m broken --json report.json
same "$(plain_outcomes)" "$(ctest_outcomes -L broken)"
[[ $(result victim) == *fixture*broken-start* ]] || fail 'the message does not name the failed fixture'

lists src <<<$'add_test(a true)\nadd_test(b true)\nset_property(TEST a PROPERTY DEPENDS b)\nset_property(TEST b PROPERTY DEPENDS a)'
build
refused 1 'a, b' --tests build
mentions circle 'a, b'
