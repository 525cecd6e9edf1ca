#!/usr/bin/env bash
# A test that reaches for what was left out fails, with the file, the rule and a remedy that works.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/project.sh"

need_hosts musl
lists src C <<'END'
add_executable(static static.c)
target_link_options(static PRIVATE -static)
foreach(name reads lists inside starts status overwrites creates linked empties)
  add_test(NAME ${name} COMMAND ${CMAKE_SOURCE_DIR}/run ${name} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
endforeach()
add_test(NAME static COMMAND static ${CMAKE_SOURCE_DIR}/ne t.bin)
add_test(NAME inverted COMMAND ${CMAKE_SOURCE_DIR}/run inverted WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
set_tests_properties(inverted PROPERTIES WILL_FAIL ON)
END
cat >src/static.c <<'END'
#include <stdio.h>
int main(int count, char** words) { char path[999]; sprintf(path, "%s%s", words[1], words[2]); fopen(path, "r"); }
END
# The names are put together at run time, so that the packer sees none of them.
script src/run 'file=ne"t.bin" folder=st"ore"
case $1 in
  reads) cat $file || true ;;
  inverted) cat $file; exit 1 ;;
  lists) ls $folder || true ;;
  inside) test -f $folder/a || exit 77 ;;
  starts) ./to"ol" || true ;;
  linked) ln -s $file alias; cat alias || true ;;
  empties) rm -r ou"t"; mkdir ou"t"; touch ou"t"/new ;;
  status) ls -l | grep -q $file; test "$(stat -c %s $file)" = 8; test -d $folder ;;
  overwrites) echo new >lo"g"; grep -q new lo"g" ;;
  creates) echo new >$folder/b; grep -q new $folder/b ;;
esac'
echo weights >src/net.bin
echo old >src/log
mkdir src/store src/out
touch src/store/a src/store/{1..300} src/out/old # A large folder has one placeholder.
script src/tool true
printf '%s\n' net.bin store out tool log >src/.gitignore
git -C src init -q
build
pack build
mentions src/log src/net.bin src/store src/tool 'git ignores'
on_musl() { on_host musl "$@"; }
for where in env on_musl; do
  exits 1 "$where" ./gpu-tests -v --json report.json
  same "$(plain_outcomes)" 'creates=PASSED empties=PASSED inside=FAILED inverted=FAILED linked=FAILED lists=FAILED overwrites=PASSED reads=FAILED starts=FAILED static=FAILED status=PASSED'
  mentions 'reads opened src/net.bin' 'left out' 'git ignores'
  mentions 'static opened src/net.bin'
  mentions 'inside opened src/store/a' 'src/store is'
  mentions 'starts started src/tool'
  mentions hint "--data $PWD/src/net.bin" '--exclude src/net.bin'
done
exits 1 ./gpu-tests --exec sh -c 'cat src/net.bin; true'
mentions src/net.bin 'left out'

pack build --data "$PWD/src/net.bin" --data src/store --exclude src/tool
hide_project
passes 11
