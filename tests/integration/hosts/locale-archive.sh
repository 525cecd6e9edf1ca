#!/usr/bin/env bash
# A locale from the build machine's archive works on a host that has none.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts empty glibc-2.41
[[ -e /usr/share/i18n/locales/de_DE ]] || skip 'the package locales is not installed'
mkdir -p made/usr/lib/locale
localedef --prefix made -i de_DE -f ISO-8859-1 de_DE.ISO-8859-1
program tests/a_test 'int main(void) {
    wchar_t wide = 0;
    char text[9];
    if (!setlocale(LC_ALL, "de_DE.ISO-8859-1")) return 2;
    sprintf(text, "%.1f", 1.5);
    return strcmp(text, "1,5") || mbtowc(&wide, "\xe4", 1) != 1 || wide != 0xe4;
  }'
exits 0 sandbox --ro-bind made/usr/lib/locale /usr/lib/locale kpack bundle --tests tests
for host in empty glibc-2.41; do exits 0 on_host "$host" ./gpu-tests; done
