#!/usr/bin/env bash
# Where no name or framework marks a test, every executable is one.
source "$(dirname "$0")/../../support/lib.sh"

program tests/vectorAdd 'int main(void) {}'
program tests/static 'int main(void) {}' -static
program tests/static-pie 'int main(void) {}' -static-pie
program tests/fixed 'int main(void) {}' -no-pie
script tests/sub/check true
library tests/libhelp.so 'int x;'
pack tests
passes 5
