# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests of `kpack debug`.
# shellcheck source=tests/support/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

need gdb
[[ $(cat /proc/sys/kernel/core_pattern) =~ ^core[^/]*$ ]] || skip 'this machine sends core files elsewhere'
ulimit -c unlimited || skip 'this user may not write core files'

# crashing_tests [FLAG...]: builds tests/crash_test. It calls a library outside the tests, which calls a
# plugin that was opened by a relative path, which crashes. The core goes into the folder $CORES.
crashing_tests() {
  mkdir -p tests
  printf '%s\n' 'void scribble(int* at) {' '  *at = 1; /* The crashing line. */' '}' >tests/plug.c
  echo 'void relay(void (*call)(int*)) { call(0); }' >relay.c
  gcc -g -shared -fPIC "$PWD/tests/plug.c" -o tests/libplug.so "$@"
  mkdir -p lib
  gcc -g -shared -fPIC relay.c -Wl,-soname,librelay.so.1 -o lib/librelay.so.1.2
  ln -sf librelay.so.1.2 lib/librelay.so.1
  program tests/crash_test '__thread int mine = 42;
    void relay(void*);
    int main(void) {
      void* call = dlsym(dlopen("./libplug.so", RTLD_NOW), "scribble");
      if (getenv("DRIVER") && !dlopen(getenv("DRIVER"), RTLD_NOW)) return 2;
      if (chdir(getenv("CORES")) == 0) relay(call);
    }' -g lib/librelay.so.1 -Wl,-rpath,"$PWD/lib"
}

# take_core NAME COMMAND...: runs a command that ends in a bundle's name, and gives its core that name.
take_core() {
  mkdir cores
  exits 139 "${@:2}" --exec crash_test
  mv cores/core* "$1"
  rmdir cores
}

# shows_the_crash: the last command printed the whole stack of crash_test, and its line of source.
shows_the_crash() {
  mentions '#0' scribble plug.c:2
  mentions '#1' relay relay.c:1
  mentions '#2' main
  prints '/* The crashing line. */'
}
