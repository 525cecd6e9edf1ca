#!/usr/bin/env bash
# A test that reaches a file which was left packed fails the run, and every report says so.
source "$(dirname "$0")/../../lib.sh"

need_sandbox
program tests/a/a_test 'int main(void) { return system(getenv("DO")) != 0; }'
program tests/b/b_test 'int main(void) {}'
{ echo bad && head -c 2000000 /dev/zero; } >tests/b/golden
pack tests

for command in '! grep -rq bad ..' '../?/b_t* || true' 'cp ../?/golden copy'; do
  DO=$command exits 1 ./gpu-tests a/a_test --junit report.xml
  prints 'which was left packed'
  prints KPACK_UNPACK_ALL=1
  same "$(xpath 'count(//testcase[contains(@name, "a_test")]/*[self::failure or self::error])')" 1
done
DO='../?/b_t*' KPACK_UNPACK_ALL=1 passes 1 a/a_test
DO='test -s ../b/golden && rm ../b/golden' passes 1 a/a_test

# Where nothing can be watched, all is unpacked.
DO='grep -q bad ../b/golden' exits 0 unshare -r sh -c 'echo 0 >/proc/sys/user/max_inotify_instances && ./gpu-tests a/a_test'

ln -s ../b/b_test tests/a/tool
pack tests
DO=./tool passes 1 a/a_test

# Another suite's library comes if a program could take it for a plugin.
answering lib/libown.so 1
answering lib/libother.so 2
asking plugins/other_test 2 lib/libother.so -Wl,-rpath,"$PWD/lib"
program plugins/own_test 'int main(void) {
  Dl_info own;
  char path[4096];
  dladdr(dlsym(RTLD_DEFAULT, "answer"), &own);
  strcpy(basename(strcpy(path, own.dli_fname)), getenv("PLUGIN"));
  return !dlopen(path, RTLD_NOW);
}' lib/libown.so -Wl,-rpath,"$PWD/lib"
pack plugins
rm -r lib
PLUGIN=libother.so passes 1 own_test
