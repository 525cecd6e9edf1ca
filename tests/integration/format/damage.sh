#!/usr/bin/env bash
# A damaged bundle exits 3 and says so, wherever the damage is.
source "$(dirname "$0")/../../support/lib.sh"

program tests/a_test 'int main(void) {}'
pack tests -o good
size=$(stat -c %s good)
payload=$(kpack inspect --json good | jq .payload_offset)

is_refused() {
  rm -rf "$KPACK_CACHE_DIR"
  for command in 'kpack verify bad' 'kpack extract bad folder' './bad --verify' ./bad; do
    # shellcheck disable=SC2086 # It is a list of words.
    exits 3 $command
    prints 'is damaged'
    lacks passed
  done
  absent folder
}

# The launcher's last byte is in its section table, which no run needs.
for at in $((payload - 1)) $(((payload + size) / 2)) $((size - 150)) $((size - 60)) $((size - 2)); do
  cp good bad
  flip_bit bad "$at"
  is_refused
done
for damage in 'truncate -s -1' "truncate -s $(((payload + size) / 2))" 'truncate -s +1' strip; do
  cp good bad
  $damage bad
  is_refused
done

exits 0 kpack verify good
exits 0 ./good --verify
exits 3 kpack inspect tests/a_test
prints 'not a bundle'
exits 1 kpack inspect missing
