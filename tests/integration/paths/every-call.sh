#!/usr/bin/env bash
# The redirector replaces each of libc's functions that take a path, and each replacement works, even under ASan.
source "$(dirname "$0")/../../support/project.sh"

need_hosts glibc-2.17 glibc-2.41
redirector=$KPACK_BUILD/launcher/loader/kpack_redirector.so
libcs=("$(gcc -print-file-name=libc.so.6)" "$KPACK_DEV_CACHE/hosts/glibc-2.41/usr/lib/x86_64-linux-gnu/libc.so.6")
unaccounted() { /usr/bin/python3 "$root/tests/support/libc_paths.py" "$@"; }
silent unaccounted "$redirector" "${libcs[@]}"

# The comparison can fail. Without the redirector, it reports every function that the redirector has,
# except for those that take no string.
not_for_paths=$(sed -n 's/^replaced //p' "$root/tests/support/libc-exceptions.txt" | tr ' ' '\n')
exported=$(nm -D --defined-only -j "$redirector" | grep -vxE "$not_for_paths" | LC_ALL=C sort)
library empty.so ''
exits 0 unaccounted empty.so "${libcs[@]}"
same "$(cut -d ' ' -f 1 "$out" | LC_ALL=C sort)" "$(grep -vxE 'get_current_dir_name|syscall|fts(64)?_read' <<<"$exported")"
mkdir -p tests/data
echo text >tests/data/file
ln -s file tests/data/link
# shellcheck disable=SC2016 # The script expands them.
script tests/data/check 'test -f "$1" -a -f "$INPUT"'
compile() { gcc -O1 -Wall -Werror -Wno-nonnull "-DOLD=\"$PWD/tests\"" -o tests/calls_test "$root/tests/fixtures/path_calls.c" "$@"; }

# all_work LIBC: the last run has shown each function of the redirector to work, if that libc has it.
all_work() {
  nm -D --defined-only -j "$1" | sed 's/@.*//' >available
  diff <(grep -xFf available <<<"$exported") <(grep -xE '[_a-z0-9]+' "$out" | LC_ALL=C sort) >&2
}

compile
pack tests
compile -fsanitize=address
pack tests -o asan --env ASAN_OPTIONS=detect_leaks=0
rm -r tests
exits 0 on_host glibc-2.17 ./gpu-tests -s
all_work "${libcs[0]}"
library libnew.so 'size_t strlcpy(char*, const char*, size_t); void* keep = strlcpy;' -nostdlib "${libcs[1]}"
exits 0 on_host glibc-2.41 --setenv LD_PRELOAD /w/libnew.so -- ./gpu-tests -s # That brings the host's libc.
all_work "${libcs[1]}"
exits 0 ./asan -s
all_work "${libcs[0]}"
