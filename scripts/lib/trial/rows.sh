# shellcheck shell=bash disable=SC2034,SC2154 # The trial's files share their variables.
# The rows of the trial, in the order in which they run. The slowest come last, so that a short budget
# costs the fewest rows.

# for_each_row FUNCTION: calls FUNCTION NAME WORKLOAD DEMAND CHECK [ARGUMENT] for each row.
for_each_row() {
  local row=$1 name variable=${visibility_variables[0]}
  $row doctor/gpus devices '--doctor finds the GPUs that the driver lists' check_doctor
  [[ $vendor != nvidia ]] || $row doctor/launch devices '--doctor runs a kernel on each GPU' check_doctor_launch
  $row doctor/health devices "--doctor reads each GPU's health" check_doctor_health

  $row kernel/native native "A kernel as ${called[native]} passes" check_passes
  $row kernel/portable portable "A kernel as ${called[portable]} passes" check_passes
  $row kernel/file module 'A kernel from a --kernels file passes' check_passes
  $row kernel/misfit misfit 'kpack and the driver both refuse code for another architecture' check_misfit
  $row kernel/opened native 'The report says that a test opened the GPU' check_gpu_opened
  $row kernel/never-opened idle 'A test that never opens the GPU is named, and fails --require-gpu' check_gpu_never_opened

  $row devices/parallel devices 'With -j, each test sees the GPU that the report names' check_parallel
  $row devices/each-gpu devices 'With --each-gpu, a test runs on each GPU in turn' check_each_gpu
  $row devices/none devices "With $variable empty, there is no GPU and the run exits 3" check_none_visible
  $row devices/uuid devices "With a UUID in $variable, the tests see that GPU" check_visible_by_uuid

  for name in blas fft sparse dnn rtc; do
    $row $name/full $name "${called[$name]} passes, and loads nothing from the toolkit" check_library full
    $row $name/lean $name "${called[$name]} passes, and comes from the host" check_library lean
  done

  for name in blas fft sparse dnn; do
    $row pruned/$name $name "${called[$name]} passes with other GPUs' code blanked by --prune" check_pruned
  done

  $row tools/sanitizer planted "As --wrapper, ${called[sanitizer]} finds a bad write, and its file is kept" check_sanitizer
  $row tools/debugger planted "As --wrapper, ${called[debugger]} finds a bad write, and its file is kept" check_debugger_as_wrapper
  $row tools/debugger-flag planted "With --debugger, ${called[debugger]} finds a bad write" check_debugger_flag
  $row tools/profiler native "As --wrapper, ${called[profiler]} finds the kernel, and its file is kept" check_profiler

  $row faults/illegal-access faults 'A program with an illegal access fails alone' check_illegal_access
  $row faults/endless faults 'An endless kernel times out, and the next test passes' check_endless_kernel

  $row times/probe devices 'The time of the probe' check_probe_times
  $row times/kernel native 'The times of a kernel, from an empty cache' check_run_times
  $row times/blas blas "The times of ${called[blas]}, from an empty cache" check_run_times

  $row python/torch python 'PyTorch passes' check_python torch
  $row python/triton python 'Triton passes' check_python triton
  $row python/cupy python 'CuPy passes' check_python cupy
  $row python/jax python 'JAX passes' check_python jax
  $row python/extension python 'A PyTorch extension passes' check_python extension
  $row python/poisoned python 'A case with an illegal access fails alone, though the next shares its process' check_poisoned
  $row python/compile python 'torch.compile passes' check_python compile
}

# is_selected ROW: doctor/gpus always runs, since it writes doctor.json.
is_selected() {
  [[ ${#selection[@]} == 0 || $1 == doctor/gpus || " ${selection[*]} " == *" $1 "* || " ${selection[*]} " == *" ${1%/*} "* ]]
}

print_row() { printf '%-22s %s\n' "$1" "$3"; }
print_names() { printf '%s\n' "$1" "${1%/*}"; }
print_workload() { if is_selected "$1"; then echo "$2"; fi; }

# Prints the workloads that the selected rows need. Python's takes longest, so it is started first.
selected_workloads() {
  local all
  all=$(for_each_row print_workload)
  { grep -x python <<<"$all"; echo "$all"; } | awk '!seen[$0]++'
}

check_row() {
  wait_for_workload "$1"
  "${@:2}"
}

run_row() {
  is_selected "$1" || return 0
  local folder=$work/rows/${1/\//-}
  (step "$folder" "$results/logs/${1/\//-}.log" check_row "$2" "${@:4}") &
  wait_for $!
  read_verdict "$folder" || verdict=FAILED note='the trial itself ended early' place_cell='' packed_cell=''
  add_table_row "$1" "$3"
}
