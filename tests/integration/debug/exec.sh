#!/usr/bin/env bash
# --exec runs a packed program, or gdb on it, with the caller's streams, and passes its exit code on.
source "$(dirname "$0")/../../support/lib.sh"

need gdb
answering lib/libanswer.so 42
program tests/sub/helper 'int answer(void);
int main(int argc, char** argv) {
  printf("%d %s %c %d %s\n", answer(), argv[1], getchar(), access("data", R_OK), getenv("GREETING"));
  return 7;
}' -Llib -lanswer -Wl,-rpath,"$PWD/lib"
touch tests/sub/data
script tests/a_test "trap 'exit 9' TERM; touch '$PWD/ready'; while :; do sleep 0.05; done"
pack tests --env GREETING=hello
rm -r lib tests

exits 7 ./gpu-tests --exec sub/helper --list <<<x
same "$(cat "$out")" '42 --list x 0 hello'
exits 0 ./gpu-tests --exec gdb -batch -ex 'set breakpoint pending on' -ex 'break answer' -ex run --args sub/helper a </dev/null
prints 'in answer () from'
exits 7 ./gpu-tests --wrapper 'env GREETING=bye' --exec ./sub/helper a <<<y
same "$(cat "$out")" '42 a y 0 bye'
exits 139 ./gpu-tests --exec sh -c 'kill -SEGV $$'
exits 4 ./gpu-tests --exec sub/hleper
mentions 'hint: ' sub/helper

./gpu-tests --exec a_test &
wait_until test -e ready
kill -TERM $!
exits 9 wait $!
silent ls -A "$KPACK_CACHE_DIR/v1/runs"
