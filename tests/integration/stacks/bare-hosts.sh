#!/usr/bin/env bash
# On hosts with no debugger and no core files, a crash in a packed library and a deadlock of two threads each show their
# functions and lines in the console, in JUnit and on the page.
source "$(dirname "$0")/../../support/stacks.sh"
source "$root/scripts/lib/pythons.sh"

need chromium xmllint
need_hosts empty glibc-2.17
[[ -x $pythons/browser/bin/python ]] || skip 'Playwright has not been installed'
ulimit -c 0

mkdir src lib tests
cat >src/fill.cpp <<'END'
namespace tiles {
[[gnu::always_inline]] inline void store(volatile int* cell) { *cell = 1; }
void fill(int* cells) { store(cells + 2); }
}
END
cat >src/crash.cpp <<'END'
namespace tiles { void fill(int* cells); }
int main() { tiles::fill(nullptr); return 0; }
END
cat >src/deadlock.cpp <<'END'
#include <barrier>
#include <cstdio>
#include <mutex>
#include <thread>
std::mutex left, right;
std::barrier both(2, []() noexcept { std::fputs("ready\n", stderr); });
void left_then_right() { left.lock(); both.arrive_and_wait(); right.lock(); }
void right_then_left() { right.lock(); both.arrive_and_wait(); left.lock(); }
int main() { std::jthread first(left_then_right), second(right_then_left); }
END
g++ -g -O2 -shared -fPIC -o lib/libfill.so src/fill.cpp
g++ -g -o tests/crash_test src/crash.cpp -Llib -lfill "-Wl,-rpath,$PWD/lib"
g++ -g -std=c++20 -o tests/deadlock_test src/deadlock.cpp
pack tests

shows_crash() {
  mentions Process crash_test SIGSEGV
  mentions Thread 'crashed on address 0x8'
  mentions "#0 tiles::store(int volatile*) at $PWD/src/fill.cpp:2 (inlined)"
  mentions "#1 tiles::fill(int*) at $PWD/src/fill.cpp:3 in libfill.so"
  mentions "#2 main at $PWD/src/crash.cpp:2 in crash_test"
}
shows_deadlock() {
  mentions Process deadlock_test 'out of time'
  mentions "left_then_right() at $PWD/src/deadlock.cpp:7 in deadlock_test"
  mentions "right_then_left() at $PWD/src/deadlock.cpp:8 in deadlock_test"
  mentions "main at $PWD/src/deadlock.cpp:9"
  mentions pthread_mutex_lock libc.so.6
}
shows_everywhere() {
  "$1"
  exits 0 xpath 'string(//testcase/*[self::failure or self::error])'
  "$1"
  exits 0 "$pythons/browser/bin/python" "$root/tests/support/lab/browse.py" report.html \
    'grid.tBodies[0].rows[0].lastChild.click()' 'document.querySelector("#stacks").innerText'
  "$1"
}

for host in empty glibc-2.17; do
  exits 1 on_host "$host" ./gpu-tests crash_test --junit report.xml --html report.html
  shows_everywhere shows_crash
  hangs on_host "$host" ./gpu-tests deadlock_test --junit report.xml --html report.html
  shows_everywhere shows_deadlock
done
