#!/usr/bin/env bash
# The host's ld.so.cache is searched before its /usr/lib64, as it is for the host's own programs.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.17
answering system/libcuda.so.1 1
answering compat/libcuda.so.1 2
opening tests/a_test libcuda.so.1 2
pack tests
mkdir etc
echo "/w/compat" >etc/ld.so.conf
mkdir -p fake/w
cp -r compat etc fake/w/
unshare -r /sbin/ldconfig -r fake -X -c compat -f /w/etc/ld.so.conf -C /w/cache
cp fake/w/cache etc/ld.so.cache

mounts=(--ro-bind "$PWD/system" /usr/lib64 --ro-bind "$PWD/etc" /etc)
exits 0 on_host glibc-2.17 "${mounts[@]}" -- ./gpu-tests --allow-no-gpu
exits 1 on_host glibc-2.17 "${mounts[@]}" --setenv LD_LIBRARY_PATH /usr/lib64 -- ./gpu-tests --allow-no-gpu
