# shellcheck shell=bash
# Prints the folder of nvcc's toolkit. nvcc is asked, as what is on PATH may be a script that starts it.
cuda_toolkit() { realpath "$(nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p')/.."; }
