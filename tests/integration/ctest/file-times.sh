#!/usr/bin/env bash
# No file's time decides whether it comes: not after a restore from a cache, nor for data made after the build.
source "$(dirname "$0")/../../support/project.sh"

lists src <<'END'
add_custom_target(vectors ALL COMMAND sh -c "mkdir -p made; echo ok >made/a; echo wrong >made/b" VERBATIM)
foreach(name made fetched)
  add_test(NAME ${name} COMMAND sh -c "! grep -rs wrong ${name}")
endforeach()
add_test(NAME one_file COMMAND grep -q ok made/a)
END
build
install -D <(echo wrong) build/fetched/input
touch -d '+1 hour' build/fetched/input
expected=$(ctest_outcomes)
same "$expected" 'fetched=FAILED made=FAILED one_file=PASSED'

pack build -o first
tar --format=posix -cf cache.tar build
rm -r build
tar -xf cache.tar
pack build
cmp first gpu-tests
hide_project
exits 1 ./gpu-tests -v
same "$(plain_outcomes)" "$expected"
