#!/usr/bin/env bash
# cmake --install gives a kpack that names its commit, its CMake package, a man page and completions that work.
source "$(dirname "$0")/../../support/lib.sh"

need man zsh
exits 0 cmake --install "$KPACK_BUILD" --prefix "$PWD/prefix"
exits 0 prefix/bin/kpack --version
[[ ! -e $root/.git ]] || git -C "$root" cat-file -e "$(sed -E 's/.*\(commit ([0-9a-f]+).*/\1/' "$out")^{commit}"

cp -r "$root/samples/project" src
exits 0 cmake -S src -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix"
grep -q "KPACK_EXECUTABLE:FILEPATH=$PWD/prefix/bin/kpack" build/CMakeCache.txt
exits 0 cmake --build build --target gpu-tests
exits 0 build/bundles/gpu-tests

MANWIDTH=200 exits 0 man --warnings -l prefix/share/man/man1/kpack.1
silent cat "$err"
prints '--sysroot DIR'
prints 'kpack merge shard-*.json'
lacks 'kpack manual'

# shellcheck source=/dev/null
source prefix/share/bash-completion/completions/kpack
offers() {
  COMP_WORDS=(kpack "$@") COMP_CWORD=$#
  _kpack kpack "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || return
  echo "${COMPREPLY[*]}"
}
same "$(offers m)" 'migrate merge'
same "$(offers bundle --host-)" '--host-lib --host-module'
same "$(offers bundle --flavor '')" 'full lean'
silent offers bundle --tests ''

# zsh completes only at a terminal.
cat >type.zsh <<'END'
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'fpath=($PWD/prefix/share/zsh/site-functions $fpath); autoload compinit; compinit -uD; kpack() { echo $* >typed; exit }'
zpty -w shell $'kpack bun\t--sysr\tpref\t --flavor le\t'
zpty -r shell
END
TERM=xterm exits 0 zsh -f type.zsh
same "$(cat typed)" 'bundle --sysroot prefix --flavor lean'
