#!/usr/bin/env bash
# The cache can be listed, pruned and cleared, by kpack or by a bundle. Files that are in use are kept.
source "$(dirname "$0")/../../support/lib.sh"

bundle_with() {
  head -c 3000000 /dev/urandom >"$1.bin"
  library "lib/lib$1.so" "asm(\".section .rodata; .incbin \\\"$1.bin\\\"; .text\");"
  program "$1/a_test" 'int main(void) { return system(getenv("DO") ?: "true") != 0; }' "lib/lib$1.so" -Wl,-rpath,"$PWD/lib"
  pack "$1" -o "$1.bundle"
}
cached() { find "$KPACK_CACHE_DIR" -name 'lib???.so' -printf '%f\n' | sort | xargs; }
bundle_with old
bundle_with new
exits 0 kpack cache list
prints 'no cache'
absent "$KPACK_CACHE_DIR"

exits 0 ./old.bundle
exits 0 ./new.bundle
exits 0 ./new.bundle --cache list
prints '20.0 GB'
prints libold.so
exits 0 kpack cache prune
same "$(cached)" 'libnew.so libold.so'
size=$(du -sb "$KPACK_CACHE_DIR/v1/objects" | cut -f 1)
KPACK_CACHE_SIZE="$((size / 1000 - 1000)) kB" exits 0 kpack cache prune
same "$(cached)" libnew.so
KPACK_CACHE_SIZE=1MB exits 0 ./old.bundle
same "$(cached)" libold.so

DO='kpack cache list | grep "in use" && kpack cache clear' exits 0 ./new.bundle -s
mentions 'in use' stays
same "$(cached)" libnew.so

exits 0 ./new.bundle --keep
touch "$KPACK_CACHE_DIR/mine"
exits 0 ./old.bundle --cache clear
prints --keep
exits 0 "$KPACK_CACHE_DIR"/v1/runs/*/*/a_test
rm -r "$KPACK_CACHE_DIR"/v1/runs/*
# A run that is killed while it writes its history leaves such a file.
echo half >"$KPACK_CACHE_DIR/v1/histories/$(printf %032d 0).1.partial"
exits 0 kpack cache clear
silent find "$KPACK_CACHE_DIR" -type f -size +0
silent find "$KPACK_CACHE_DIR"/v1/{trees,objects} -mindepth 1
test -e "$KPACK_CACHE_DIR/mine"

exits 4 kpack cache purge
mentions list prune clear
KPACK_CACHE_SIZE=20 exits 4 ./new.bundle
prints KPACK_CACHE_SIZE
mentions number unit

# A folder that only looks like a cache loses nothing.
mkdir -p project/v1/{objects,trees/oak,histories,runs/first}
touch project/v1/{objects/cube,histories/rome,runs/first.lock}
touch -d 2001-01-01 project/v1/runs/first.lock
before=$(find project | sort)
KPACK_CACHE_DIR=project exits 0 kpack cache clear
same "$(find project | sort)" "$before"
