#!/usr/bin/env bash
# For a test that fails only on some hosts, a merge shows the failing hosts' values beside the others'.
source "$(dirname "$0")/../../support/gpu.sh"

answering good/libsite.so.1.0 1 -Wl,-soname,libsite.so.1,--build-id=0x11111111
answering bad/libsite.so.1.0 2 -Wl,-soname,libsite.so.1,--build-id=0x22222222
for folder in good bad; do ln -s libsite.so.1.0 $folder/libsite.so.1; done
asking tests/site_test 1 good/libsite.so.1
script tests/always_test false
settings '[[suite]]' 'match = "site_test"' 'gpus = 1'
pack tests --host-lib 'libsite*'
for host in 'a good 80' 'b bad 80' 'c bad 90'; do
  read -r name folder gpu <<<"$host"
  nvidia "$gpu"
  LD_LIBRARY_PATH+=:$PWD/$folder exits 1 ./gpu-tests --host-name "$name" --json '{host}.json'
done
unset LD_LIBRARY_PATH

same "$(query '.host.libraries[] | select(.name == "libsite.so.1") | .path, .version, .build_id' b.json)" \
  "$PWD/bad/libsite.so.1.0 1.0 22222222"
if [[ $(uname -m) == x86_64 ]]; then
  same "$(query .host.cpu_model a.json)" "$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo | xargs)"
  same "$(query .host.cpu_level a.json)" "$(/lib64/ld-linux-x86-64.so.2 --help | awk '/x86-64-v.*supported/ && !n++ {print $1}')"
fi

differences() { report '.comparisons[].differences[] | "\(.fact): \(.failing | join("+")) / \(.passing | join("+")) \(.separates);"'; }
exits 1 kpack merge a.json b.json c.json --json report.json --markdown report.md
mentions site_test 'only on libsite.so.1.0 (build 22222222)'
same "$(report '.comparisons[] | .tests[], .fails_on[], "/", .passes_on[]')" 'site_test b c / a'
[[ $(differences) == "Host's libsite.so.1: libsite.so.1.0 (build 22222222) / libsite.so.1.0 (build 11111111) true; GPU architecture: sm_80+sm_90 / sm_80 false;"* ]] ||
  fail "the differences are: $(differences)"
grep -qF "| Host's libsite.so.1 | libsite.so.1.0 (build 22222222) | libsite.so.1.0 (build 11111111) | yes |" report.md

# One machine cannot vary these facts, so they are edited in.
jq '.host += {kernel: "4.18", cpu_model: "Old", cpu_level: "x86-64"} | .host.gpus[0].driver = "470" |
  .libc = ["the host'\''s glibc 2.99, because a driver needs it"]' b.json >other.json
exits 1 kpack merge a.json other.json --json report.json --markdown report.md
same "$(report '.comparisons[].differences[] | select(.separates) | .fact + "=" + .failing[0] + ";"')" \
  "GPU driver=470; libc that ran=the host's glibc 2.99; Host's libsite.so.1=libsite.so.1.0 (build 22222222); CPU instructions=x86-64; CPU model=Old; Kernel=4.18;"
grep -q "^| libc that ran | the host's glibc 2.99 | the packed glibc [0-9.]* | yes |" report.md

# A fact that an older report does not have is not a difference.
jq 'del(.host.libraries, .host.cpu_model, .host.cpu_level, .libc)' b.json >older.json
exits 1 kpack merge a.json older.json --json report.json --markdown report.md
same "$(report '.comparisons[] | .differences | length')" 0
grep -q 'no difference' report.md
