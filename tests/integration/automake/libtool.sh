#!/usr/bin/env bash
# libtool's programs run with the build's libraries, where a library of the same name is installed.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/automake.sh"

need_hosts glibc-2.17 empty
am src <<'END'
SUBDIRS = . tests
lib_LTLIBRARIES = libanswer.la
libanswer_la_SOURCES = answer.c
bin_PROGRAMS = tool
tool_LDADD = libanswer.la
END
am src/tests <<'END'
check_PROGRAMS = direct
LDADD = ../libanswer.la
check_DATA = made.txt
TESTS = direct$(EXEEXT) calls.test
made.txt: ; echo made >$@
END
echo 'int answer(void) { return 42; }' >src/answer.c
echo 'int answer(void); int main(void) { return answer() != 42; }' | tee src/tool.c >src/tests/direct.c
script src/tests/calls.test '../tool; name=made; grep made "$name.tx"t'
answering installed/lib/libanswer.so.0 7
generate src AC_PROG_CC LT_INIT
cp -a src in-source

configure --prefix="$PWD/installed" --disable-static
pack build --build
lacks warning
mv build gone
on_host glibc-2.17 -- ./gpu-tests >"$out"
ends_with '2 passed, 0 failed, 0 skipped'
exits 0 on_host empty -- ./gpu-tests tests/direct
LD_LIBRARY_PATH=$PWD/installed/lib passes 2

# Where RPATH wins over LD_LIBRARY_PATH, a wrapper links its program again when it is first started.
configure --prefix="$PWD/installed" --disable-static LDFLAGS=-Wl,--disable-new-dtags
exits 0 make -C build check TESTS=
grep -q "^ *program=lt-" build/tool
pack build -k calls
mentions warning 'tool' --build
pack build --build
lacks warning
rm -r build
passes 2
exits 0 on_host glibc-2.17 -- ./gpu-tests

# Among the sources, git ignores all that the build makes.
cd in-source || exit
git init -q
git add .
git -c user.name=t -c user.email=t@example.org commit -qm sources
exits 0 ./configure --disable-static
exits 0 make check
echo private >notes
git ls-files --others --directory | sed 's|^|/|' >.git/info/exclude
pack . -o ../gpu-tests
lacks warning
cd "$OLDPWD" || exit
exits 0 kpack why gpu-tests "$PWD/in-source/notes"
prints 'git ignores'
exits 0 kpack why gpu-tests "$PWD/in-source/tests/direct.trs"
prints 'own state'
rm -r in-source src
passes 2
