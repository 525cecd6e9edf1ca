#!/usr/bin/env bash
# Where a mount namespace is allowed, even a static program finds its paths, and writes only to the run's tree.
source "$(dirname "$0")/../../support/project.sh"

need_sandbox
old=$PWD/home/alice/tests
program "$old/static_test" "int main(void) {
  return access(\"$old/input\", R_OK) || !fopen(\"$old/written\", \"w\") || access(\"$PWD/home/bob/own\", R_OK) ||
    chdir(getenv(\"KPACK_OUTPUT_DIR\")) || !fopen(\"result\", \"w\");
}" -static
install -D /dev/null home/bob/own
touch "$old/input"
pack "$old"
mentions 'cannot relocate' home/alice/tests/static_test 'mount namespace'

# The folder is there, and the cache and the output lie in it.
rm "$old/input"
KPACK_CACHE_DIR=$old/cache passes 1 --output-dir "$old/out" --junit "$old/report.xml"
absent "$old/written"
[[ -e $old/out/result && -e $old/report.xml ]] || fail 'the output was lost'
KPACK_NO_NAMESPACE=1 exits 1 ./gpu-tests

# It is not there, and an ordinary user cannot make it.
rm -r home/alice
as_user() { sandbox --uid 1000 --gid 1000 "$@"; }
exits 0 as_user --ro-bind home "$PWD/home" ./gpu-tests
absent home/alice

# The same at the top of the file system.
need_hosts glibc-2.28
mkdir -p top/tests
program top/tests/a_test 'int main(void) { return access("/proj/tests/input", R_OK) || !access("/proj", W_OK) || !fopen("/tmp/x", "w"); }' -static
touch top/tests/input
cp "$KPACK_BUILD/bin/kpack" .
bwrap --unshare-user --bind top /proj --bind . /w --proc /proc --chdir /w ./kpack bundle --tests /proj/tests >/dev/null 2>&1
exits 0 bwrap --unshare-user --uid 1000 --ro-bind "$KPACK_DEV_CACHE/hosts/glibc-2.28" / --proc /proc --dev /dev --tmpfs /tmp \
  --bind . /w --chdir /w --clearenv ./gpu-tests
