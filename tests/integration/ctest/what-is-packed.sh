#!/usr/bin/env bash
# Of both trees it packs the data, and not code, objects, .git or what earlier runs wrote.
source "$(dirname "$0")/../../support/project.sh"

lists src C <<'END'
add_executable(reader reader.c)
add_executable(helper unused.c)
add_executable(benchmark unused.c)
configure_file(input.txt configured.txt COPYONLY)
add_test(NAME reads COMMAND reader ${PROJECT_SOURCE_DIR}/named.c)
add_test(NAME writes COMMAND sh -c "test ! -e result && echo 1 >result && echo 2 >${PROJECT_SOURCE_DIR}/out/result && touch configured.txt")
END
mkdir -p src/{out,.git,testdata}
echo 'const char* names[] = {"helper", "opened.h"}; int main(void) { return 0; }' >src/reader.c
echo 'int main(void) { return 0; }' >src/unused.c
touch src/{input.txt,named.c,opened.h,other.h,.git/HEAD,.env,testdata/sample.c}
for GENERATOR in Ninja 'Unix Makefiles'; do
  rm -rf build src/out/result
  build
  sleep 0.05 # For a file's time to differ.
  exits 0 ctest --test-dir build
  pack build
  prints 'the output of earlier runs'
  same "$(inspect '.files[] | select(.size and .reason == "project").path | sub("root/"; "")' | tr ' ' '\n' | sort | xargs)" \
    'build/configured.txt build/helper build/reader src/input.txt src/named.c src/opened.h src/testdata/sample.c'
  passes 2

  rm build/reader
  refused 1 'the program of the test reads is not there: build/reader' --tests build
  prints 'cmake --build build --target reader'
done
