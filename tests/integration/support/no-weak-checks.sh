#!/usr/bin/env bash
# No test uses one of the few forms in which bash hides a failed command from tests/support/lib.sh.
# shellcheck disable=SC2016 # The examples are not to be expanded.
source "$(dirname "$0")/../../support/lib.sh"

# forbid PATTERN EXAMPLE REMEDY: the example shows that the pattern can match.
forbid() {
  local status=0
  grep -qP -- "$1" <<<"$2" || fail "$1 does not match its own example"
  grep -rnP --include='*.sh' --exclude-dir=support -- "^(?!\s*#).*?(?:$1)" "$root"/tests/{integration,stress} >"$out" || status=$?
  ((status == 1)) || fail "$3"
}

forbid '\[\[ (!|-z) "?\$\(' '[[ ! $(ls folder) ]] || fail' 'an error also gives no output: use `silent`'
forbid '\[\[ "?\$\(.*\)"? != ' '[[ $(ls folder) != a ]] || fail' 'an error also gives other output: assign it to a variable first'
forbid '(^\s*|[;&|{] )! (grep|cmp|diff|jq|kpack|\./)' '! grep -q a file || fail' 'an error also satisfies "!": use `exits 1`'
forbid '\bsame "\$\(.*\)" \S+ (&&|\|\|) ' 'same "$(a)" "" && b' 'a failure left of && or || is hidden: use two commands'
forbid '\|\| same "?\$\?' 'command || same $? 1' 'success skips this check: use `exits`'
forbid '^\s*trap .* (EXIT|ERR)$' 'trap stop EXIT' 'lib.sh needs these traps: redefine `clean_up`'
