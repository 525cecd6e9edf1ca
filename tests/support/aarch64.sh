# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests of aarch64 bundles. It makes `program` and `library` cross-compile.
# shellcheck source=tests/support/project.sh
source "$(dirname "${BASH_SOURCE[0]}")/project.sh"

compiler=aarch64-linux-gnu-gcc
need "$compiler" qemu-aarch64-static
exits 0 kpack --version
grep -q 'and aarch64' "$out" || skip 'kpack was built without scripts/add-cross'
need_hosts aarch64-glibc-2.17 aarch64-glibc-2.41 glibc-2.41 empty
"$root/tests/support/lab/with-qemu" true || skip 'this kernel has no private binfmt_misc'

# on_aarch64 NAME [BWRAP-OPTION... --] COMMAND...: like on_host, with qemu running aarch64 programs.
on_aarch64() { "$root/tests/support/lab/with-qemu" "$root/tests/support/lab/on-host" "$@"; }
