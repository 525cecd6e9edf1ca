#!/usr/bin/env bash
# --prune blanks just the cubins and PTX that no GPU of --arch could take, wherever a vendor's library has them.
source "$(dirname "$0")/../../support/gpu.sh"

need python3
# This writes a fatbin whose payloads name their targets. "other" is of an unknown kind.
python3 - sm_{75,80,86,87,89,90,90a,100,100a,100f,101a,103,120} compute_{75,90a,100f,120} lto_120 other_120 >fatbin <<'END'
import struct, sys
body = b""
for target in sys.argv[1:]:
    kind, number = target.split("_")
    flags = 0x11 | {"a": 0x100000, "f": 0x200000}.get(number[-1], 0)
    payload = f"<{target}>".encode().ljust(9000, b".")
    kind = {"compute": 1, "sm": 2, "lto": 8, "other": 77}[kind]
    body += struct.pack("<HHIQ12xI8xQ16x", kind, 0x101, 64, len(payload), int(number.rstrip("af")), flags) + payload
sys.stdout.buffer.write(struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body)
END
{ printf 'other data \x50\xed\x55\xba\x01\x00\x10\x00 that is no fatbin' && cat fatbin; } >mixed
for name in libcurand.so.10 libnvrtc.so.13 libown.so; do
  answering "lib/$name" 1
  exits 0 objcopy --add-section=.nv_fatbin=fatbin --add-section=__nv_relfatbin=fatbin \
    --add-section=.cask_resource=mixed --add-section=.ldata=mixed "lib/$name"
done
asking tests/a_test 1 lib/* -Wl,-rpath,"$PWD/lib"
cksum lib/* >originals

# left_for LIST: prints the targets that are left in all four sections, and no others may be left in any.
left_for() {
  rm -rf files
  pack tests --arch "$1" --prune
  exits 0 kpack extract gpu-tests files
  grep -aoE '<[a-z]+_[0-9af]+>' "files/system$PWD/lib/libcurand.so.10" | tr -d '<>' | sort -V | uniq -c | sed 's/^ *4 //' | xargs
}
same "$(left_for sm_90)" 'compute_75 compute_90a lto_120 other_120 sm_90 sm_90a'
same "$(left_for sm_89)" 'compute_75 lto_120 other_120 sm_80 sm_86 sm_87 sm_89'
same "$(left_for sm_110)" 'compute_75 lto_120 other_120 sm_101a'
same "$(left_for sm_80,sm_103)" 'compute_75 compute_100f lto_120 other_120 sm_80 sm_100 sm_100f sm_103'

# Only payloads change, and only in the packed copy of a vendor's library that is not a compiler.
blanked=$((4 * 11 * 9000))
same "$(inspect '.gpu.pruned, ([.gpu.device_code[].blanked_bytes] | add)')" "true $blanked"
same "$({ cmp -l {,"files/system$PWD/"}lib/libcurand.so.10 || true; } | awk '{ all[$3]++ } END { for (new in all) print new, all[new] }')" "0 $blanked"
cmp {,"files/system$PWD/"}lib/libnvrtc.so.13
cmp {,"files/system$PWD/"}lib/libown.so
same "$(cksum lib/*)" "$(<originals)"
exits 0 ./gpu-tests --info
mentions pruned 'sm_80, sm_103' '1 file'
passes 1 --allow-no-gpu

# kpack.toml gives the same bundle, and a repack without the flag has the library whole again.
settings 'arch = ["sm_80", "sm_103"]' 'prune = true'
pack tests -o again
same "$(kpack inspect --json again | query '.files[] | select(.path | test("curand")).digest')" "$(inspect '.files[] | select(.path | test("curand")).digest')"
rm -r kpack.toml files
pack tests
exits 0 kpack extract gpu-tests files
cmp {,"files/system$PWD/"}lib/libcurand.so.10

refused 4 '--prune needs --arch' --tests tests --prune
