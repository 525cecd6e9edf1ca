#!/usr/bin/env bash
# One bundle passes on each stand-in host, after its build folder is gone.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts
answering build/lib/libanswer.so 42
link=(-Lbuild/lib -lanswer "-Wl,-rpath,$PWD/build/lib")
program build/tests/tools/helper 'int answer(void); int main(void) { printf("%d\n", answer()); }' "${link[@]}"
library build/tests/plugins/plugin.so 'int answer(void); int plugin(void) { return answer(); }' "${link[@]}"
cp "$fixtures/portability_test" build/tests/
echo input | install -D -m 644 /dev/stdin build/tests/data/input.txt

# The results to match are those in place.
cp -r build/tests in-place
version=$(getconf GNU_LIBC_VERSION)
(cd in-place && LANG=C.UTF-8 HOST_GLIBC=${version#* } exits 0 ./portability_test)
prints '[  PASSED  ] 13 tests'
pack build/tests
rm -r build in-place

# The hosts share one cache, as machines with one home folder do. Its path is awkward, too.
for host in "${all_hosts[@]}" glibc-2.17; do
  for language in C.UTF-8 de_DE.UTF-8; do
    options=(--setenv LANG "$language" --setenv KPACK_CACHE_DIR '/w/shared cache:1')
    expected='12 passed, 0 failed, 1 skipped'
    if [[ $host == glibc-* ]]; then
      options+=(--setenv HOST_GLIBC "${host#glibc-}")
      expected='13 passed, 0 failed, 0 skipped'
    fi
    [[ $language != C.UTF-8 ]] || options+=(--unsetenv KPACK_CACHE_DIR)
    exits 0 on_host "$host" "${options[@]}" -- ./gpu-tests
    ends_with "$expected"
    lacks warning
  done
done
