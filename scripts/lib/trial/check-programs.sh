# shellcheck shell=bash disable=SC2034,SC2154 # The trial's files share their variables.
# The rows that run one program, which has a kernel of its own or uses a vendor's library.

# Runs the workload's program in place, and then its bundle twice. All three runs must end alike.
run_both_sides() {
  local first
  KPACK_KERNEL_DIR=$workload/kernels in_place "$workload"/tests/*_test
  place_ending=$(ending)
  place_cell="$place_ending; $seconds s"
  packed -s
  packed_ending=$(ending) first=$seconds
  packed_cell="$packed_ending; $first s"
  ((code != 124)) || return 0
  packed -s
  packed_cell="$packed_ending; first $first s, warm $seconds s"
  [[ $(ending) == "$packed_ending" ]] || conclude DIFFERS "the warm run ended otherwise: $(ending)"
}

judge_passing() {
  alike "$place_ending" "$packed_ending"
  [[ $place_ending == passed*right ]]
  judge $? $?
}

check_passes() {
  run_both_sides
  judge_passing
}

# Prints the names of the toolkit's files that the last run loaded from the bundle, or from the host.
loaded_from() {
  sed -n 's/^loaded: //p' "$output" | awk -v side="$1" -v cache="$KPACK_CACHE_DIR/" -v toolkit="$toolkit/" \
    -v names="/${toolkit_libraries}[^/]*\$" '
      # cuda-compat is a driver that lies inside the toolkit.
      $0 ~ names || (toolkit != "/usr/" && index($0, toolkit) == 1 && !/\/compat\//) {
        if ((index($0, cache) == 1 ? "bundle" : "host") == side) { sub(/.*\//, ""); print }
      }' | sort -u | joined
}

# check_library FLAVOR
check_library() {
  local right=bundle wrong=host
  if [[ $1 == lean ]]; then
    bundle=$workload/lean right=host wrong=bundle
    export "$toolkit_variable=$toolkit"
  fi
  run_both_sides
  [[ ! $(loaded_from $wrong) ]] || conclude DIFFERS "these came from the $wrong: $(loaded_from $wrong)"
  [[ $packed_ending != passed* || $(loaded_from $right) ]] ||
    conclude FAILED "no library of the toolkit was seen to come from the $right"
  judge_passing
}

check_pruned() {
  bundle=$here/pruned
  cp -r "$workload/tests" tests
  pack "$bundle" --arch "${architectures[*]}" --prune
  if grep -q 'nothing to blank' "$output"; then conclude 'not run' 'the library has no code for other GPUs'; fi
  check_library full
}

check_misfit() {
  local place_held doctor reason
  need_gpu
  # A failure shows a misfit only if the same source does launch its kernel when it is built to fit.
  in_place "$workload/fitting_test"
  [[ $(ending) == *launched* ]] || conclude FAILED 'code that fits does not run in place either'
  in_place "$workload/tests/kernel_test"
  place_cell="$(ending); exit $code"
  ((code != 0)) && lacked_code
  place_held=$?
  diagnose
  doctor="$code $(field "$report" suites.0.verdict)"
  reason=$(field "$report" 'suites.0.troubles.[0-9]+.problem')
  packed
  packed_cell="--doctor exits $doctor; a run exits $code"
  [[ $doctor == '3 cannot_run' && $reason == *"${architectures[0]}"* && $code == 3 ]]
  judge "$place_held" $?
}

check_gpu_opened() {
  local place_held opened
  need_gpu
  in_place "$workload/tests/kernel_test"
  place_held=$code place_cell=$(ending)
  packed --require-gpu
  opened=$(field "$report" tests.0.opened_gpu)
  packed_cell="exit $code; opened_gpu is ${opened:-missing}"
  [[ $code == 0 && $opened == true ]] && ! grep -q 'never opened a GPU' "$output"
  judge "$place_held" $?
}

check_gpu_never_opened() {
  local place_held opened named=no plain
  need_gpu
  in_place "$workload/tests/idle_test"
  place_held=$code place_cell=$(ending)
  if grep -qE "^opened: $device_files" "$output"; then
    conclude 'not run' 'this runtime opens the GPU as any program starts'
  fi
  packed
  plain=$code opened=$(field "$report" tests.0.opened_gpu)
  if grep 'never opened a GPU' "$output" | grep -q idle_test; then named=yes; fi
  packed --require-gpu
  packed_cell="exit $plain; opened_gpu is ${opened:-missing}; named in the summary: $named; with --require-gpu, exit $code"
  [[ "$plain $opened $named $code" == '0 false yes 1' ]]
  judge "$place_held" $?
}

# A time means little while the workloads are being packed, or if the bundle is already unpacked.
start_timing() {
  until [[ -e $work/all-made ]]; do
    conclude_if_cut
    sleep 0.1
  done
  export KPACK_CACHE_DIR=$here/cache
}

check_run_times() {
  start_timing
  check_passes
}

check_probe_times() {
  local place_held first
  start_timing
  in_place "$device_lister"
  place_held=$code place_cell="listing the GPUs takes $seconds s"
  diagnose
  first=$seconds
  diagnose
  packed_cell="--doctor exits $code; first $first s, warm $seconds s"
  need_gpu
  judge "$place_held" "$code"
}
