#!/usr/bin/env bash
# The cache goes in the first candidate folder that the user owns, can write to, and has room in.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts empty
program tests/a_test 'int main(void) { printf("in %s\n", getenv("KPACK_ROOT")); return 77; }'
pack tests
lands_in() {
  exits 5 on_host empty "${@:2}" -- ./gpu-tests
  prints "in $1/v1/runs/"
}
mkdir -m 777 open
mkdir planted
ln -s /w planted/kpack-1000

lands_in /w/mine --setenv KPACK_CACHE_DIR mine
lands_in /w/xdg/kpack --setenv XDG_CACHE_HOME /w/xdg
lands_in /home/lab/.cache/kpack
lands_in /home/lab/.cache/kpack --setenv KPACK_CACHE_DIR /w/open
mentions KPACK_CACHE_DIR /w/open 'other users' write
lands_in /tmp/kpack-1000 --remount-ro /home
lands_in /tmp/kpack-1000 --size 500000 --tmpfs /home
lands_in /tmp/kpack-1000 --unsetenv HOME --setenv TMPDIR /w/planted
lands_in /dev/shm/kpack-1000 --unsetenv HOME --remount-ro /tmp

exits 3 on_host empty --size 500000 --tmpfs /home --remount-ro /tmp --remount-ro /dev -- ./gpu-tests
mentions 'no place' unpack
mentions /home/lab 'MB more'
