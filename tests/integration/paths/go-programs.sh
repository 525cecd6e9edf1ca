#!/usr/bin/env bash
# A Go program makes its own system calls even if it links libc. Old paths work in it, and it writes only to the run's tree.
source "$(dirname "$0")/../../support/lib.sh"

need go
need_hosts glibc-2.17
old=$PWD/home/alice/tests
mkdir -p "$old"
echo text >"$old/input"
printf '%s\n' 'package main' 'import "C"' 'import "os"' "func main() { if os.Remove(\"$old/input\") != nil { os.Exit(1) } }" >main.go
GOCACHE=$PWD/go-cache go build -ldflags='-s -buildid=' -o "$old/go_test" main.go
exits 0 readelf -d "$old/go_test"
prints libc.so.6
pack "$old"
passes 1
[[ -e $old/input ]] || fail 'the real input was removed'
exits 0 on_host glibc-2.17 ./gpu-tests

# Without its watcher, the program does not run, and the message names Go.
need strace
exits 1 strace -f -o /dev/null ./gpu-tests
mentions go_test ptrace Go
[[ -e $old/input ]] || fail 'the real input was removed where ptrace is taken'
