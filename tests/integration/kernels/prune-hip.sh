#!/usr/bin/env bash
# After --prune, clang-offload-bundler finds the same code for the GPUs of --arch, and zeros for the others.
source "$(dirname "$0")/../../support/gpu.sh"

need clang-offload-bundler-19 clang-offload-bundler-22 python3
targets=(gfx908 gfx90a:xnack+ gfx90a:xnack- gfx1030 gfx1101 gfx11-generic)
ids=host-x86_64-unknown-linux-gnu inputs=(--input=/dev/null)
for target in "${targets[@]}"; do
  head -c 50000 /dev/urandom >"$target"
  ids+=,hipv4-amdgcn-amd-amdhsa--$target inputs+=("--input=$target")
done
head -c 50000 /dev/zero >zeros
answering bare.so 1 -Wl,-soname,librocrand.so.1
install -D bare.so lib/librocrand.so.1
asking tests/a_test 1 lib/librocrand.so.1 -Wl,-rpath,"$PWD/lib"

# prune_section: packs a library whose device code is the file `section`, and writes the packed code to `pruned`.
prune_section() {
  rm -rf files
  objcopy --add-section=.hip_fatbin=section bare.so lib/librocrand.so.1
  pack tests --arch gfx90a:xnack-,gfx1100 --prune
  kpack extract gpu-tests files >/dev/null
  objcopy --dump-section=.hip_fatbin=pruned "files/system$PWD/lib/librocrand.so.1" unused.so
  same "$(stat -c %s pruned)" "$(stat -c %s section)"
}

for form in 19 '22 --compress' '19 --compress'; do
  read -ra bundler <<<"clang-offload-bundler-$form"
  "${bundler[@]}" --type=o --targets="$ids" "${inputs[@]}" --output=section
  prune_section
  lacks warning
  left=()
  for target in "${targets[@]}"; do
    exits 0 env OFFLOAD_BUNDLER_VERBOSE=1 "${bundler[0]}" --type=o --unbundle --input=pruned --output=code \
      --targets="hipv4-amdgcn-amd-amdhsa--$target"
    [[ $form != *compress ]] || mentions 'Hashes match' Yes
    if cmp -s code "$target"; then left+=("$target"); else cmp code zeros; fi
  done
  same "${left[*]}" 'gfx90a:xnack+ gfx90a:xnack- gfx11-generic'
done

# Version 1 does not say where it ends, and a stream that is cut short is damaged. Both stay as they are.
mv section version-2
{ printf 'CCOB\1\0\1\0' && tail -c +13 version-2; } >section
prune_section
mentions warning 'nothing to blank'
cmp section pruned
python3 -c 'import struct, sys; sys.stdout.buffer.write(b"CCOB\2\0\1\0" + struct.pack("<I", 200000))' >section
head -c 200000 version-2 | tail -c +13 >>section
prune_section
mentions warning 'cannot prune' librocrand 'packed as it is'
cmp section pruned
