# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests that run the real ROCm 7 of lab/make-rocm. The GPU is the model in
# tests/fixtures/rocm_model.cpp, which computes nothing and logs each dispatch.
# shellcheck source=tests/support/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

need_hosts rocm-7 glibc-2.17
rocm=$KPACK_DEV_CACHE/hosts/rocm-7
install -D "$fixtures/librocm_model.so" model/librocm_model.so

# hipcc7 ARGUMENT...: runs ROCm 7's hipcc, for gfx1100. The project's samples are in /tmp/samples.
hipcc7() {
  on_host rocm-7 --ro-bind "$root/samples" /tmp/samples -- \
    hipcc --offload-arch=gfx1100 -Wno-unused-command-line-argument -I/tmp/samples "$@"
}

# model_gpu VERSION: from here on, the model has one CPU and one GPU. Version 110000 means gfx1100.
# ROCr 7.2 aborts on a model of two GPUs.
model_gpu() {
  local cpu=model/nodes/0 gpu=model/nodes/1
  mkdir -p {$cpu,$gpu}/{mem_banks,io_links}/0 $gpu/caches/0
  echo 1 >model/generation_id
  printf '%s 0\n' platform_oem platform_id platform_rev >model/system_properties
  echo 0 >$cpu/gpu_id
  echo 2 >$gpu/gpu_id
  printf '%s %s\n' cpu_cores_count 1 simd_count 0 mem_banks_count 1 io_links_count 1 >$cpu/properties
  printf '%s %s\n' simd_count 192 mem_banks_count 1 caches_count 1 io_links_count 1 gfx_target_version "$1" vendor_id 4098 \
    max_waves_per_simd 16 lds_size_in_kb 64 wave_front_size 32 array_count 12 simd_arrays_per_engine 2 \
    cu_per_simd_array 8 simd_per_cu 2 max_slots_scratch_cu 32 num_cp_queues 8 drm_render_minor 128 \
    max_engine_clk_fcompute 2000 fw_version 1000 capability $((2 << 12)) >$gpu/properties
  printf '%s %s\n' level 1 size 32 cache_line_size 128 type 9 >$gpu/caches/0/properties
  printf '%s %s\n' heap_type 0 size_in_bytes $((8 << 30)) >$cpu/mem_banks/0/properties
  # With this type of heap, the CPU writes to the GPU's memory itself, and needs no kernel to load code.
  printf '%s %s\n' heap_type 1 size_in_bytes $((8 << 30)) width 384 mem_clk_max 1000 >$gpu/mem_banks/0/properties
  printf '%s %s\n' type 2 node_from 0 node_to 1 weight 20 flags 1 >$cpu/io_links/0/properties
  printf '%s %s\n' type 2 node_from 1 node_to 0 weight 20 flags 1 >$gpu/io_links/0/properties
}

# on_model HOST LOG COMMAND...: runs the command on a stand-in host, whose only GPU is the model. The dispatches
# go to the file LOG.
on_model() {
  local model=(HSA_MODEL_TOPOLOGY=/w/model HSA_MODEL_LIB=/w/model/librocm_model.so "MODEL_LOG=/w/$2")
  # The model has no engines for copies or images, so the CPU must load even a large code object.
  local limits=(HSA_ENABLE_SDMA=0 HSA_DISABLE_IMAGE=1 "HSA_CO_DMACOPY_SIZE=$((1 << 30))")
  # ROCr must poll its signals. With interrupts it may free an event just before the model sets that event, and then abort.
  limits+=(HSA_ENABLE_INTERRUPT=0)
  # HIP compiles its own kernels as it starts. Each host has its own cache of them, and so compiles them once.
  local caches=(KPACK_CACHE_DIR=/w/cache "AMD_COMGR_CACHE_DIR=/w/compiled-on-$1")
  : >"$2"
  on_host "$1" env "${model[@]}" "${limits[@]}" "${caches[@]}" "${@:3}"
}

pack_for_rocm() { pack "$@" --sysroot "$rocm"; }
