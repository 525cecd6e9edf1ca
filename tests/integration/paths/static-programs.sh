#!/usr/bin/env bash
# Old paths work in a static program and in musl's tools, with no namespace, and they write only to the run's tree.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/lib.sh"

need_hosts musl glibc-2.28
old=$PWD/home/alice/tests
program "$old/static_test" "#include <pthread.h>
  #include <sys/wait.h>
  void* look(void* path) { return fopen(path, \"r\"); }
  int main(void) {
    char here[4096], self[4096] = {0};
    readlink(\"/proc/self/exe\", self, sizeof self);
    pthread_t thread;
    void* found;
    int status;
    pthread_create(&thread, NULL, look, \"$old/input\");
    pthread_join(thread, &found);
    if (!fork()) execl(\"$old/child\", \"child\", \"$old/input\", NULL), _exit(9);
    return strcmp(self, \"$old/static_test\") || !found || wait(&status) < 0 || status || wait(NULL) != -1 || strcmp(getcwd(here, sizeof here), \"$old\") ||
      unlink(\"$old/input\") || !fopen(\"$old/written\", \"w\") || chdir(getenv(\"KPACK_OUTPUT_DIR\")) || !fopen(\"result\", \"w\");
  }" -static
script "$old/child" 'xargs cat <list | grep -q text; grep -q "TracerPid:.0" /proc/$$/status; test -f "$1"'
echo text >"$old/input"
echo "$old/input" >"$old/list"
pack "$old"

# The folder is there, and the cache and the output lie in it.
KPACK_CACHE_DIR=$old/cache passes 1 --output-dir "$old/out"
absent "$old/written"
[[ -e $old/input && -e $old/out/result ]] || fail 'the input or the output was lost'
for host in musl glibc-2.28; do exits 0 on_host "$host" ./gpu-tests; done
