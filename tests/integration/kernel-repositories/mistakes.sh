#!/usr/bin/env bash
# A mistake in build.toml is reported with its line and column, and so is what kpack cannot build.
source "$(dirname "$0")/../../support/kernel_repository.sh"

binding
touch a.cu
# wrong TEXT: both commands refuse the file with that text.
wrong() {
  exits 1 kpack validate
  prints "build.toml:$1"
  refused 1 "build.toml:$1" --tests tests
}
kernel() { describe '"cuda"' '[kernel.a]' 'language = "cpp-cuda"' "$@"; }

kernel 'src = ["a.cu"'
wrong 9:
kernel 'src = ["a.cu"]' 'cuda_flags = []'
wrong '10:1: there is no key cuda_flags'
prints 'did you mean cuda-flags'
kernel 'src = ["a.cu"]' 'hip-flags = []'
wrong '10:13: hip-flags is only for the backend rocm'
kernel 'src = ["a.cu"]' 'cuda-capabilities = ["8.0",' '  "9,0"]'
wrong '11:3: "9,0" names no GPU'
kernel 'src = ["a.cu"]' 'cuda-minver = 12.10'
wrong '10:15: cuda-minver must be text'
kernel 'src = ["a.cu"]' 'depends = ["troch"]'
wrong '10:12: "troch" is not a known'
kernel 'src = ["../a.cu"]'
wrong '9:8: "../a.cu" is outside'
kernel 'src = ["a;b.cu"]'
wrong '9:8: "a;b.cu" is a path that CMake'
kernel
wrong '7:1: src is missing'
describe '"cuda"' '[kernel.a]' 'backend = "cuda"' 'src = ["a.cu"]'
wrong '8:11: backend is not a key of format 6'
write build.toml '[general]' 'name = "a\"; b"'
wrong '2:8: name cannot name'
write build.toml '[general]' 'name = "other"'
wrong '2:8: the package other has no'
write build.toml '[general]' 'name = "my-kernel"' 'edition = 7'
wrong 3:11:
prints 'newer kpack'
write build.toml '[general]' 'name = "my-kernel"' 'universal = true' '[kernel.a]' 'backend = "cuda"' 'src = ["a.cu"]'
wrong '4:1: the kernel a would never be built'
kernel 'src = ["a.cu", "b.cu"]'
exits 1 kpack validate
prints 'build.toml:9:16: "b.cu" is not there'
kernel 'src = ["tests"]'
exits 1 kpack validate
prints 'build.toml:9:8: "tests" is a folder'

describe '"metal"' '[kernel.a]' 'language = "cpp-metal"' 'src = ["a.cu"]'
exits 0 kpack validate
refused 1 'has only metal' --tests tests
describe '"cpu"' '[kernel.a]' 'language = "rust-cpu"' 'src = ["a.cu"]'
refused 1 'build.toml:8:12: kpack cannot build a kernel in Rust' --tests tests
write build.toml '[general]' 'name = "my-kernel"' 'backends = ["cuda"]' '[tvm-ffi]' 'src = ["a.cu"]'
exits 0 kpack validate
refused 1 'not for tvm-ffi' --tests tests
