#!/usr/bin/env bash
# The redirector is loaded only into programs that contain a build machine's path, or that load a library which does.
source "$(dirname "$0")/../../support/project.sh"

need_hosts glibc-2.17
redirected='int is_redirected(void) { Dl_info info; dladdr(dlsym(RTLD_DEFAULT, "nftw"), &info); return !!strstr(info.dli_fname, "redirect"); }'
library tests/libreader.so "int answer(void) { return access(\"$PWD/inputs/a\", R_OK); }"
asking tests/through_library_test 0 tests/libreader.so -Wl,-rpath,"$PWD/tests"
program more/innocent_test "$redirected int main(void) { return is_redirected(); }" -Wl,-rpath,"$PWD/more"
script more/script_test "test -f $PWD/inputs/a; test $PWD/inputs-other = $PWD/in'puts-other'"
install -D /dev/null inputs/a
pack more --data inputs -o more.bundle
pack tests --data inputs
same "$(inspect '.redirected[]')" root/through_library_test
same "$(kpack inspect --json more.bundle | jq -c .redirected)" '[]'
exits 0 on_host glibc-2.17 ./gpu-tests
exits 0 on_host glibc-2.17 ./more.bundle
