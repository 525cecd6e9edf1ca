"""Lists the functions of libc that may take a path and that the redirector does not replace.

    libc_paths.py REDIRECTOR LIBC...

Every function that a LIBC exports is suspect, unless one of these clears it:

- The redirector exports it.
- This machine's headers declare it, with no parameter that is a string or a socket address.
- libc-exceptions.txt gives a reason for the function, or for each of those parameters.
- It is a variant, such as __strcpy_chk, of a function that is cleared in one of the last two ways.

So a function that a later glibc adds is reported until somebody has looked at it.
"""

import re
import subprocess
import sys
from pathlib import Path

# The headers that declare glibc's functions, directly or through other headers.
HEADERS = """
aio aliases argp argz arpa/inet assert complex ctype dirent dlfcn envz err errno error execinfo
fcntl fmtmsg fnmatch fstab fts ftw getopt glob gnu/libc-version grp gshadow iconv ifaddrs inttypes
langinfo libgen libintl link locale malloc math mcheck mntent monetary mqueue net/if netdb
netinet/ether nl_types nss obstack poll printf pthread pty pwd regex resolv sched search semaphore
setjmp shadow signal spawn stdio stdio_ext stdlib string sys/acct sys/auxv sys/epoll sys/eventfd
sys/fanotify sys/file sys/fsuid sys/gmon sys/inotify sys/io sys/ioctl sys/klog sys/mman sys/mount
sys/msg sys/personality sys/pidfd sys/platform/x86 sys/prctl sys/profil sys/ptrace sys/quota
sys/random sys/reboot sys/resource sys/sem sys/sendfile sys/shm sys/signalfd sys/socket sys/stat
sys/statfs sys/statvfs sys/swap sys/sysinfo sys/sysmacros sys/time sys/timeb sys/timerfd sys/times
sys/timex sys/uio sys/utsname sys/vlimit sys/wait sys/xattr syslog termios threads time ttyent uchar
ucontext ulimit unistd utime utmp utmpx wchar wctype wordexp
"""
ATTRIBUTE = r"__attribute__ ?\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)"
SUSPECT_PARAMETER = (
    r"(?:\bchar ?\*|SOCKADDR_ARG|(?:sockaddr|msghdr) ?\*)(?:[ *]|const\b|__restrict\b)*(\w*)"
)
VARIANT = r"(?:__isoc\d\d_|__libc_|_IO_|__)(\w+?)(?:_chk|_internal)?"


def exported_functions(library):
    """Returns the names of the public functions that a shared library defines."""
    lines = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return {
        symbol.split("@")[0]
        for _, kind, symbol in map(str.split, lines.splitlines())
        if kind in "TWi" and not symbol.endswith("@GLIBC_PRIVATE")
    }


def declared_functions():
    """Maps each function in the headers to the names of its suspect parameters."""
    source = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
    command = ["gcc", "-E", "-P", "-D_GNU_SOURCE", "-x", "c", "-"]
    text = subprocess.check_output(command, input=source, text=True)
    text = re.sub(ATTRIBUTE, "", " ".join(text.split()))
    return {
        name: [parameter.lstrip("_") for parameter in re.findall(SUSPECT_PARAMETER, parameters)]
        for name, parameters in re.findall(r"(\w+) ?\(([^;{}]*)\) *;", text)
    }


def read_exceptions():
    """Returns the table's patterns for functions, its parameters, and its replaced functions."""
    table = {"function": [], "parameter": [], "replaced": []}
    for line in Path(__file__).with_name("libc-exceptions.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            kind, *words = line.split()
            table[kind] += words
    return table["function"], set(table["parameter"]), re.compile("|".join(table["replaced"]))


def main(redirector, *libcs):
    declared = declared_functions()
    patterns, harmless_parameters, replaced = read_exceptions()
    redirected = {name for name in exported_functions(redirector) if not replaced.fullmatch(name)}
    excepted = re.compile("|".join(patterns))

    def is_harmless(name):
        if excepted.fullmatch(name):
            return True
        if name in declared:
            return harmless_parameters.issuperset(declared[name])
        variant = re.fullmatch(VARIANT, name)
        return bool(variant) and variant[1] not in redirected and is_harmless(variant[1])

    functions = set().union(*map(exported_functions, libcs))
    for name in sorted(functions - redirected):
        if not is_harmless(name):
            print(name, *declared.get(name, []))
    for name in sorted(redirected - functions):
        print(name, "is redirected, but is in no libc")
    for name in sorted(filter(excepted.fullmatch, redirected)):
        print(name, "is redirected, but the table excepts it")
    for pattern in patterns:
        if not any(re.fullmatch(pattern, name) for name in functions):
            print(pattern, "is in the table, but matches no function")


main(*sys.argv[1:])
