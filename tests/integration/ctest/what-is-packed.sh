#!/usr/bin/env bash
# Both trees come whole, but for what a rule leaves out, and `kpack why` answers for any path.
source "$(dirname "$0")/../../support/project.sh"

lists src C <<'END'
add_library(parts STATIC parts.c)
add_executable(reader reader.c)
target_link_libraries(reader parts)
add_executable(helper unused.c)
add_executable(benchmark unused.c)
configure_file(input.txt configured.txt COPYONLY)
configure_file(input.txt cases/Makefile COPYONLY)
add_test(NAME reads COMMAND reader)
END
echo 'const char* names[] = {"helper"}; int main(void) { return 0; }' >src/reader.c
echo 'int main(void) { return 0; }' >src/unused.c
echo 'int part;' >src/parts.c
echo 'TOKEN=1' >src/.env
mkdir -p src/{.git,old/CMakeFiles,venv}
touch src/{input.txt,bunny.obj,other.h,.clang-format,.git/HEAD,old/CMakeCache.txt}
echo 'home = /usr/bin' >src/venv/pyvenv.cfg
for GENERATOR in Ninja 'Unix Makefiles'; do
  rm -rf build
  build
  exits 0 ctest --test-dir build
  pack build
  same "$(inspect '[.files[] | select(.size and .reason == "project").path | sub("root/"; "")] | sort[]')" \
    'build/cases/Makefile build/configured.txt build/helper build/reader src/.clang-format src/CMakeLists.txt src/bunny.obj src/input.txt src/other.h src/parts.c src/reader.c src/unused.c'
  same "$(inspect '.left_out[] | select(.rule != "build_state") | "\(.path)=\(.rule)"')" \
    'root/build/benchmark=unreferenced root/build/libparts.a=object root/src/.env=credential root/src/.git=version_control root/src/old=other_build_tree root/src/venv=virtual_environment'
  prints 'build/benchmark'
  passes 1

  rm build/reader
  refused 1 'the program of the test reads is not there: build/reader' --tests build
  prints 'cmake --build build --target reader'
done

# A path may be given in any way, and the project need not be there.
hide_project
for path in build/benchmark "$PWD/build/benchmark" ./build/../build/benchmark benchmark; do
  exits 0 kpack why gpu-tests "$path"
  prints 'root/build/benchmark is not packed'
  prints 'no test refers to'
  prints --data
done
exits 0 kpack why gpu-tests src/.git/refs/heads/main
prints 'it lies in root/src/.git'
exits 0 kpack why gpu-tests "$PWD/src/bunny.obj"
lacks 'not packed'
exits 1 kpack why gpu-tests src/never-there
prints 'was not there when the bundle was packed'
exits 1 kpack why gpu-tests /etc/passwd
prints 'outside the folders that were packed'
