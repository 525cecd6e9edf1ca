#!/usr/bin/env bash
# ASan works, with the preloaded library too, and its findings fail the test.
source "$(dirname "$0")/../../support/lib.sh"

program tests/clean_test 'int main(void) { return !setlocale(LC_ALL, "C.UTF-8"); }' -fsanitize=address,undefined
program tests/overflow_test 'int main(void) { volatile char* p = malloc(1); p[1] = 0; }' -fsanitize=address -w
program tests/leak_test 'int main(void) { for (int i = 0; i < 9; ++i) *(volatile char*)malloc(9) = 0; }' -fsanitize=address
exits 0 tests/clean_test
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'clean_test=PASSED leak_test=FAILED overflow_test=FAILED'
prints heap-buffer-overflow
prints 'detected memory leaks'

pack tests --host-lib 'libasan*'
passes 1 clean_test

# TSan works beside the redirector too.
program threads/race_test "#include <pthread.h>
  int count;
  void* add(void* path) { if (!access(path, F_OK)) ++count; return NULL; }
  int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; ++i) pthread_create(&threads[i], NULL, add, \"$PWD/threads\");
    for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
  }" -fsanitize=thread
pack threads
rm -r threads
exits 1 ./gpu-tests
prints 'ThreadSanitizer: data race'
