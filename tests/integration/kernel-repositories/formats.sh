#!/usr/bin/env bash
# Each format of build.toml is read, and gives the same project.
source "$(dirname "$0")/../../support/kernel_repository.sh"

need nvcc
stand_in_torch "cuda = '$(nvcc --version | grep -oP '(?<=release )[0-9.]+')'"
binding
touch a.cu
torch=('[torch]' 'src = ["torch-ext/binding.cpp"]')
kernel=('[kernel.a]' 'depends = ["torch"]' 'src = ["a.cu"]')
general=('[general]' 'name = "my-kernel"' 'backends = ["cuda"]')
gpus='cuda-capabilities = ["8.0"]'
# reads FORMAT LINE...
reads() {
  write build.toml "${@:2}"
  exits 0 kpack validate
  prints "in format $1"
  exits 0 kpack generate
  cat kpack-build/*/CMakeLists.txt | grep -F code=sm_80 | sed 's/my_kernel-cuda/my-kernel-cuda/g' >"$scratch/format-$1"
  cmp "$scratch/format-$1" "$scratch/format-0"
  exits 0 kpack clean
}
reads 0 '[general]' 'version = "0.0.1"' "${torch[@]}" 'name = "my_kernel"' 'pyroot = "torch-ext/my_kernel"' "${kernel[@]}" 'capabilities = ["8.0"]'
reads 1 '[general]' 'name = "my_kernel"' "${torch[@]}" "${kernel[@]}" "$gpus" 'language = "cuda-hipify"' 'rocm-archs = ["gfx90a"]'
reads 2 '[general]' 'name = "my_kernel"' 'universal = false' 'cuda-minver = "11"' "${torch[@]}" "${kernel[@]}" "$gpus" 'backend = "cuda"'
reads 3 "${general[@]}" "${torch[@]}" "${kernel[@]}" "$gpus" 'backend = "cuda"'
general+=('version = 1' 'license = "MIT"')
reads 4 "${general[@]}" "${torch[@]}" "${kernel[@]}" "$gpus" 'backend = "cuda"'
reads 5 "${general[@]}" 'edition = 5' 'kernel-depends = [{ repo-id = "a/b", version = 1 }]' "${torch[@]}" "${kernel[@]}" "$gpus" 'backend = "cuda"'
reads 6 "${general[@]}" 'edition = 6' 'build-layout = "zip"' "${torch[@]}" "${kernel[@]}" "$gpus" 'language = "cpp-cuda"'

# Each of the first four formats has its own way to say that a kernel is universal.
for lines in $'[torch]\nuniversal = true' 'universal = true' 'backends = ["cuda"]' $'backends = ["cuda"]\n[torch-noarch]'; do
  write build.toml '[general]' 'name = "my-kernel"' "$lines"
  exits 0 kpack generate
  prints 'universal kernel'
done

cd "$root/samples/kernel-repository" || exit
exits 0 kpack validate
