"""Writes the tests that are scripts. Each behaves as reader.c does."""

from __future__ import annotations

import shlex
import shutil

from commands import SEARCH_PATH, SetupError
from dimensions import Recipe

# Each leaves what it learnt of "$1" in $seen.
_SHELL_USES = {
    "redirect": 'seen=$(grep -ao "VERDICT=.." <"$1")',
    "source": 'seen=$(. "$1" && echo "VERDICT=$VERDICT")',
    "chdir": 'seen=$(cd "${1%/*}" && grep -ao "VERDICT=.." <"./${1##*/}")',
    "exec": 'seen=$("$1")',
    "cat": 'seen=$(cat "$1" | grep -ao "VERDICT=..")',
    "grep": 'seen=$(grep -ao "VERDICT=.." "$1")',
    "xargs": r"""seen=$(printf '%s\0' "$1" | xargs -0 grep -ao "VERDICT=..")""",
    "awk": """seen=$(awk 'BEGIN { while ((getline <ARGV[1]) > 0) if (/^VERDICT/) print }' "$1")""",
    "find": 'seen=$(find -L "$1" -type f -exec grep -ao "VERDICT=.." {} +)',
    "env": 'seen=$(env "$1")',
}
_SHELL_EFFECTS = {
    "none": ":",
    "append": 'echo seen >>"$1"',
    "create": 'echo seen >"$1.out"',
    "delete": 'rm -f "$1"',
}
_SHELL_LISTING = """for file in "$text"/* "$text"/.[!.]*; do
  [ -e "$file" ] || [ -L "$file" ] || continue
  [ "${file##*/}" = README ] || check "$file"
done"""
# Not ls, since busybox's prints question marks for letters beyond ASCII.
_TOOL_LISTING = """files=$(find "$text/" -mindepth 1 -maxdepth 1 ! -name README)
set -f
IFS='
'
for file in $files; do check "$file"; done"""

_SHELL = """check() {{
  {guard}
  {use}
  case $seen in *VERDICT=*) findings=$findings$seen; {effect};; esac
}}
finish() {{
  case $findings in *VERDICT=no*) exit 1;; *VERDICT=ok*) exit 0;; esac
  echo no input was found
  exit {if_missing}
}}
findings=
{learn}
[ -n "$text" ] || finish
{lookup}
finish
"""

# Each returns what it learnt of `path`, as bytes.
_PYTHON_USES = {
    "open": "return open(path, 'rb').read()",
    "openat": """folder = os.open(os.path.dirname(path), os.O_RDONLY)
    return open(os.open(os.path.basename(path), os.O_RDONLY, dir_fd=folder), 'rb').read()""",
    "realpath": "return open(os.path.realpath(path), 'rb').read()",
    "chdir": """before = os.getcwd()
    os.chdir(os.path.dirname(path))
    try:
        return open(os.path.basename(path), 'rb').read()
    finally:
        os.chdir(before)""",
    "dlopen": """import ctypes
    return (ctypes.c_char * 10).in_dll(ctypes.CDLL(path), 'mark').raw""",
    "system": """import shlex
    return mark_of(os.system(shlex.join(command(path))))""",
    "popen": """import subprocess
    child = [path] if IS_PROGRAM else ['cat', path]
    return subprocess.run(child, stdout=subprocess.PIPE).stdout""",
    "exec": """if not os.fork():
        try:
            os.execvp(command(path)[0], command(path))
        finally:
            os._exit(127)
    return mark_of(os.wait()[1])""",
    "posix_spawn": """os.posix_spawnp(command(path)[0], command(path), os.environ)
    return mark_of(os.wait()[1])""",
}
_PYTHON_EFFECTS = {
    "none": "pass",
    "append": "print('seen', file=open(path, 'a'), flush=True)",
    "create": "print('seen', file=open(path + '.out', 'w'), flush=True)",
    "delete": "os.remove(path)",
}

_PYTHON = """#!{python}
import contextlib, os, sys
IS_PROGRAM = {is_program}
def command(path):
    return [path] if IS_PROGRAM else ['grep', '-q', 'VERDICT=no', path]
def mark_of(status):
    if status not in (0, 256):
        return b''
    return b'VERDICT=no' if bool(status) == IS_PROGRAM else b'VERDICT=ok'
def use(path):
    {use}
findings = b''
with contextlib.suppress(OSError, KeyError):
    text = {learn}
    for path in {paths}:
        seen = use(path) if {guard} else b''
        if b'VERDICT=' in seen:
            findings += seen
            {effect}
if not findings:
    print('no input was found')
    sys.exit({if_missing})
sys.exit(b'VERDICT=no' in findings)
"""


def _status_if_missing(recipe: Recipe) -> int:
    return 77 if recipe.if_missing == "skip" else 0


def shell_test(recipe: Recipe, text: str) -> str:
    """Returns the commands, with no #! line."""
    own_folder = '"${0%/*}"/' if recipe.spelling == "own-folder" else ""
    learn = {
        "argument": "text=$1",
        "variable": "text=$INPUT",
        "compiled": f"text={own_folder}{shlex.quote(text)}",
        "list": "read -r text <inputs.list",
    }[recipe.channel]
    use = _SHELL_USES[recipe.use]
    lookup = 'check "$text"'
    if recipe.lookup == "listing":
        lookup = _TOOL_LISTING if recipe.reader == "tool" else _SHELL_LISTING
    elif (recipe.use, recipe.channel) == ("xargs", "list"):  # The path bypasses the shell.
        use = r"""seen=$(tr '\n' '\0' <inputs.list | xargs -0 grep -ao "VERDICT=..")"""
    return _SHELL.format(
        guard='[ -f "$1" ] || return' if recipe.guard == "stat" else ":",
        use=use,
        effect=_SHELL_EFFECTS[recipe.effect],
        if_missing=_status_if_missing(recipe),
        learn=learn,
        lookup=lookup,
    )


def python_test(recipe: Recipe, text: str) -> str:
    python = shutil.which("python3", path=SEARCH_PATH)
    if not python:
        raise SetupError(f"there is no python3 in {SEARCH_PATH}")
    own_folder = "os.path.dirname(__file__) + '/' + " if recipe.spelling == "own-folder" else ""
    listing = "[text + '/' + name for name in os.listdir(text) if name != 'README']"
    return _PYTHON.format(
        python=python,
        is_program=recipe.kind == "program",
        use=_PYTHON_USES[recipe.use],
        learn={
            "argument": "sys.argv[1]",
            "variable": "os.environ['INPUT']",
            "compiled": own_folder + repr(text),
            "list": "open('inputs.list', encoding='utf-8').readline()[:-1]",
        }[recipe.channel],
        paths=listing if recipe.lookup == "listing" else "[text]",
        guard="os.path.isfile(path)" if recipe.guard == "stat" else "True",
        effect=_PYTHON_EFFECTS[recipe.effect],
        if_missing=_status_if_missing(recipe),
    )
