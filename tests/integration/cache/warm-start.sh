#!/usr/bin/env bash
# A second run unpacks nothing. A new bundle unpacks only what changed.
source "$(dirname "$0")/../../support/lib.sh"

objects() { find "$KPACK_CACHE_DIR/v1/objects" -type f -size +0 -printf '%i %f\n' | sort; }
program tests/a_test 'int main(void) {}'
program tests/b_test 'int main(void) { return 0; }'
pack tests
passes 2
same "$(stat -c %a "$KPACK_CACHE_DIR")" 700
before=$(objects)
passes 2
same "$(objects)" "$before"

program tests/b_test 'int main(void) { puts("changed"); }'
pack tests
passes 2
same "$(comm -3 <(echo "$before") <(objects) | wc -l)" 1
silent ls -A "$KPACK_CACHE_DIR/v1/runs"
