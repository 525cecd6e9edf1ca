#!/usr/bin/env bash
# After a reboot, cached files are verified again, and only the damaged files are replaced.
source "$(dirname "$0")/../../support/lib.sh"

need_sandbox
answering lib/libanswer.so 1
asking tests/a_test 1 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
pack tests
rm -r lib
passes 1
cached=$(find "$KPACK_CACHE_DIR" -name libanswer.so)
libc=$(find "$KPACK_CACHE_DIR" -name libc.so.6)
inode=$(stat -c %i "$libc")

# The blocks never reached the disk, but the size and the time did.
touch -r "$cached" stamp
chmod u+w "$cached"
head -c 4096 /dev/zero | dd of="$cached" conv=notrunc status=none
chmod u-w "$cached"
touch -r stamp "$cached"

echo another-boot >boot_id
exits 0 sandbox --ro-bind boot_id /proc/sys/kernel/random/boot_id ./gpu-tests
same "$(stat -c %i "$libc")" "$inode"
passes 1
