#!/usr/bin/env bash
# With --sysroot, libraries are found as they would be in that root, and never in this machine's folders.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.41
mkdir -p other/usr/lib other/etc/alternatives
cp -a "$KPACK_DEV_CACHE"/hosts/glibc-2.41/usr/lib/x86_64-linux-gnu other/usr/lib/
ln -s usr/lib other/lib
mkdir other/lib64
ln -s /lib/x86_64-linux-gnu/ld-linux-x86-64.so.2 other/lib64/ # Here, that leads to another glibc.

answering other/usr/lib/blas/libchosen.so 1
ln -s /usr/lib/blas/libchosen.so other/etc/alternatives/
ln -s /etc/alternatives/libchosen.so other/usr/lib/
asking other/tests/link_test 1 other/usr/lib/blas/libchosen.so
answering other/opt/vendor/libvendor.so 2
asking other/tests/rpath_test 2 other/opt/vendor/libvendor.so -Wl,-rpath,/opt/vendor
answering other/opt/cached/libcached.so 3
asking other/tests/cache_test 3 other/opt/cached/libcached.so
echo /opt/cached >other/etc/ld.so.conf
unshare -r /sbin/ldconfig -X -r other
answering build/libown.so 4
asking other/tests/build_test 4 build/libown.so -Wl,-rpath,"$PWD/build"
echo theirs >other/etc/passwd
ln -s /etc/passwd other/tests/input
script other/tests/data_test 'grep -qx theirs input'
mkdir -p other/usr/share/doc/libc6
echo 'Their terms.' >other/usr/share/doc/libc6/copyright

refused 1 'not found' --tests other/tests
pack other/tests --sysroot other
same "$(inspect .target.packed_glibc)" 2.41
same "$(inspect '.files[] | select(.reason == "licence").path')" "licences$PWD/other/usr/share/doc/libc6/copyright"
passes 5
printf '%s\n' 'format = 1' 'tests = ["other/tests"]' 'sysroot = "other"' >kpack.toml
exits 0 kpack bundle -o again
cmp gpu-tests again
rm kpack.toml

program more/zlib_test 'int main(void) {}' -l:libz.so.1 -Wl,-rpath,/usr/lib/x86_64-linux-gnu
rm -f other/usr/lib/x86_64-linux-gnu/libz.so*
ln -s /usr/lib/x86_64-linux-gnu/libz.so.1 other/usr/lib/x86_64-linux-gnu/ # A loop there, and a library here.
refused 1 'not found' --tests more --sysroot other
mentions 'needs libz.so.1' 'not found'
ln -s /usr/lib/x86_64-linux-gnu ours
LD_LIBRARY_PATH=$PWD/ours refused 1 'not found' --tests more --sysroot other --lib ours
mentions 'needs libz.so.1' 'not found'
refused 1 libc.so.6 --tests other/tests --sysroot other --lib ours/libc.so.6
mentions libc.so.6 ' not ' glibc other
refused 1 'not a folder' --tests more --sysroot nowhere
refused 1 'not found' --tests more --sysroot build
mentions 'not found' "in $PWD/build"
refused 1 "not --sysroot's" --tests other/tests --sysroot other --trace
library other/usr/lib/librocblas.so.4 ''
mkdir -p other/opt/rocblas/library && echo kernels >other/opt/rocblas/library/theirs.dat
ln -s /opt/rocblas other/usr/lib/
program rocm/a_test 'int main(void) {}' other/usr/lib/librocblas.so.4
pack rocm --sysroot other
same "$(inspect '.files[] | select(.reason == "companion").path')" "system$PWD/other/usr/lib/rocblas/library/theirs.dat"
mkdir python && echo 'def test_one(): pass' >python/test_one.py
refused 1 '--python host' --tests python --sysroot other --python /usr/bin/python3
