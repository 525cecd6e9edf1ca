#!/usr/bin/env bash
# --pdb and --trace work on a terminal, are refused without one, and never pass a test that did not run.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
write tests/test_a.py 'def test_wrong():' '  secret = 6 * 7' '  assert 0' 'def test_right(): pass'
# Types each argument after "--" at a prompt of pdb, and waits longer than the timeout before the first.
write on-terminal.py <<'END'
import os, pty, sys, time
at = sys.argv.index("--")
child, terminal = pty.fork()
if child == 0: os.execv(sys.argv[1], sys.argv[1:at])
seen, typed = b"", 0
try:
    while piece := os.read(terminal, 4096):
        seen += piece
        if seen.count(b"(Pdb) ") > typed:
            time.sleep(0 if typed else float(os.environ.get("PAUSE", 0)))
            typed += 1
            os.write(terminal, sys.argv[at + typed].encode() + b"\n")
except OSError: pass
sys.stdout.buffer.write(seen)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
END
pack tests
for flag in --pdb --trace; do
  exits 4 ./gpu-tests "$flag"
  mentions "$flag" 'needs a terminal'
  PYTEST_ADDOPTS=$flag exits 4 ./gpu-tests
  exits 4 ./gpu-tests --exec pytest "$flag" </dev/null
done
PAUSE=4 exits 1 python on-terminal.py ./gpu-tests --pdb --timeout 3 --json report.json -- 'p secret + 1000' c
prints 1042
same "$(results)" 'test_a.py::test_right=passed test_a.py::test_wrong=failed'
exits 0 python on-terminal.py ./gpu-tests --trace -k right -- c
for last_word in q $'\4'; do
  exits 1 python on-terminal.py ./gpu-tests --trace --json report.json -- "$last_word"
  same "$(results)" 'test_a.py::test_right=not_run test_a.py::test_wrong=exited'
done
exits 4 python on-terminal.py ./gpu-tests --pdb -j 2 --
prints 'leave out -j'
