#!/usr/bin/env bash
# The commands of the README and of docs/getting-started.md work as they are written.
source "$(dirname "$0")/../../support/lib.sh"

# The lines of a page's `sh` blocks.
commands_of() { awk '/^```/ { inside = $0 == "```sh"; next } inside' "$root/$1"; }

mkdir samples
cp -r "$root/samples/project" samples/
commands_of docs/getting-started.md >start.sh
exits 0 bash -e start.sh
promised=$(grep -oE '[0-9]+ passed.*skipped' "$root/docs/getting-started.md")
grep -qxF "$promised" "$out"
test -s samples/project/report.html

gtest tests/suite 'A.One pass'
commands_of README.md | grep -v '^scripts/' >readme.sh
exits 0 bash -e readme.sh
ends_with '1 passed, 0 failed, 0 skipped'
for name in $(commands_of README.md | grep -o '^scripts/[a-z]*'); do grep -qx "$name" "$root/.ci/run"; done
