#!/usr/bin/env bash
# Old paths work in the host's own programs too, however they are started, and no process sees how.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/project.sh"

mkdir -p src/work
echo precious >src/work/notes
library src/libinner.so 'int answer(void) { return 3; }'
opening ../host/opener "$PWD/src/libinner.so" 3
answering ../host/lib/libown.so 4
opening ../host/by-runpath libown.so 4 -Wl,-rpath,"$scratch/host/lib"
program ../host/sanitized "int main(void) { return access(\"$PWD/src/made\", F_OK); }" -fsanitize=address
lists src <<'END'
file(WRITE ${CMAKE_BINARY_DIR}/list "${CMAKE_SOURCE_DIR}/work/notes\n")
add_test(NAME all COMMAND ${CMAKE_SOURCE_DIR}/run ${CMAKE_BINARY_DIR})
END
script src/run 'src=$(dirname "$0")
test "$(pwd -P)" = "$1"
test "$(/bin/pwd)" = "$1"
test "$(cat /proc/$$/comm)" = run
env -i /usr/bin/xargs /usr/bin/grep precious <list
perl -e "open my \$file, q(<), shift or die" "$src/../src/work/notes"
mkdir -p "$src/made/deep"
for program in "$HOST"/opener "$HOST"/by-runpath "$HOST"/sanitized; do "$program"; done
test "$(awk "BEGIN { system(\"pwd\") }")" = "$1"
ln -sr "$src/work" "$HOST/link" && echo changed >"$HOST/link/notes" && rm "$HOST/link"
echo "int answer(void); int main(void) { return answer() != 3; }" | gcc -x c - -o built -L"$src" -linner -Wl,-rpath,"$src"
./built
rm -r "$src/work"
cd "$src/.." && touch beside && test -d src/made
if env | grep -e ^LD_PRELOAD -e ^KPACK_RUN; then exit 1; fi'
git init -q
build
pack build
mv src/libinner.so .
HOST=$scratch/host passes 1
same "$(cat src/work/notes)" precious
absent src/made
absent beside
hide_project
HOST=$scratch/host passes 1
