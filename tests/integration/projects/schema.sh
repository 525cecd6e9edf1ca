#!/usr/bin/env bash
# The schema in docs/ is the one that kpack generates from its table of options.
source "$(dirname "$0")/../../support/lib.sh"

exits 0 kpack manual schema
diff "$root/docs/schemas/kpack.schema.json" "$out" >&2 ||
  fail "the schema is stale; run: $KPACK_BUILD/bin/kpack manual schema > $root/docs/schemas/kpack.schema.json"
