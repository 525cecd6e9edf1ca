# shellcheck shell=bash
# Makes the Python environments that the tests, the linters and the benchmark use. Each is kept
# until its list of packages changes.
pythons=$KPACK_DEV_CACHE/pythons

# make_python venv|conda NAME PACKAGE...
make_python() {
  local kind=$1 folder=$pythons/$2 packages=("${@:3}")
  [[ $(cat "$folder/.packages" 2>/dev/null) != "${packages[*]}" ]] || return 0
  say "Installing ${packages[*]} in $folder"
  rm -rf "$folder"
  if [[ $kind == venv ]]; then
    install_packages python3-venv
    /usr/bin/python3 -m venv "$folder" && "$folder/bin/pip" install -q "${packages[@]}"
  else
    micromamba create -q -y -p "$folder" -c conda-forge "${packages[@]}" >/dev/null
  fi && echo "${packages[*]}" >"$folder/.packages"
}

# shellcheck disable=SC2034 # For those that source this.
usual_packages=(pytest==9.2.0 numpy==2.4.6)
# PyTorch's CUDA build brings Triton, and takes 5 GB.
# shellcheck disable=SC2034
torch_packages=("${usual_packages[@]}" torch==2.16.0 setuptools ninja)
