#!/usr/bin/env bash
# Packing records no variable that it was not given, and warns of files that look like secrets.
source "$(dirname "$0")/../../support/lib.sh"

program tests/a_test 'int main(void) {}'
echo 'TOKEN=' >tests/.env.example
echo '-----BEGIN CERTIFICATE-----' >tests/server.pem
API_TOKEN=hunter2-unasked pack tests --env ASKED=hunter2-asked
lacks warning
exits 0 kpack extract gpu-tests files
exits 1 grep -r hunter2-unasked files
exits 0 kpack inspect --json gpu-tests
prints hunter2-asked
cp gpu-tests first
pack tests --env ASKED=hunter2-asked
cmp first gpu-tests

mkdir tests/conf
echo 'TOKEN=1' >tests/conf/.env
printf -- '-----BEGIN OPENSSH %s KEY-----\n' PRIVATE >id_ed25519
pack tests --data id_ed25519:innocent
mentions warning secret ': id_ed25519;'
mentions 'conf/.env' credential
pack tests
lacks warning
