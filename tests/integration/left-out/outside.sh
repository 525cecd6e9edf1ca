#!/usr/bin/env bash
# What lies beside the packed paths, or elsewhere, is missed loudly too. Names that no test holds stay private.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.28
install -D /dev/null project/data/model
install -D /dev/null shared/set/model
install -D /dev/null unrelated-name
git -C project init -q
script project/tests/beside_test 'rm -f ../da"ta"/model; test -f ../da"ta"/model || exit 77'
script project/tests/far_test "test -f $PWD/shared/set/model || exit 77"
script project/tests/absent_test 'test ! -e ../never-there'
pack project/tests
silent inspect '.left_out[].path | select(test("unrelated"))'
exits 1 on_host glibc-2.28 ./gpu-tests -v
same "$(outcomes)" 'absent_test=PASSED beside_test=FAILED far_test=FAILED'
mentions beside_test project/data/model 'left out'
mentions far_test shared/set/model 'left out'

# A host that has what lies outside the project uses it. The project itself is never touched.
exits 1 ./gpu-tests -v
same "$(outcomes)" 'absent_test=PASSED beside_test=FAILED far_test=PASSED'
test -f project/data/model
exits 0 kpack why gpu-tests project/data
prints 'outside the paths'

script project/tests/beside_test 'test -f ../data/model'
pack project/tests --data project/data shared/set
exits 0 on_host glibc-2.28 ./gpu-tests
ends_with '3 passed, 0 failed, 0 skipped'

# A name may have a space in it.
install -D /dev/null 'shared/other/my model'
echo "$PWD/shared/other/my model" >project/tests/list
script project/tests/listed_test 'cat "$(cat list)" || true'
pack project/tests
exits 1 on_host glibc-2.28 ./gpu-tests listed_test
mentions 'shared/other/my model' 'left out'
