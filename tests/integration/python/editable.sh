#!/usr/bin/env bash
# An editable install is packed from its source folder, whether a .pth file or an import hook leads there.
source "$(dirname "$0")/../../support/python.sh"

own_python
need_hosts glibc-2.17
editable() {
  distribution "$1" "${@:3}"
  write "$site/$1-1.0.dist-info/direct_url.json" "{\"url\": \"file://$PWD/$2\", \"dir_info\": {\"editable\": true}}"
}
write one/src/by_path/__init__.py 'from . import part'
write one/src/by_path/part.py 'import undeclared'
write one/secret.txt 'not to be packed'
write "$site/by_path.pth" "$PWD/one/src"
editable by_path one
write two/code/__init__.py 'import importlib' 'importlib.import_module("requ" + "ired")'
write "$site/by_finder.pth" 'import by_finder_hook'
write "$site/by_finder_hook.py" <<END
import importlib.util, sys
class Finder:
    def find_spec(name, *rest):
        if name == "by_finder": return importlib.util.spec_from_file_location(name, "$PWD/two/code/__init__.py")
sys.meta_path.append(Finder)
END
editable by_finder two 'Requires-Dist: required'
for name in undeclared required; do write "$site/$name.py" 'x = 1' && distribution "$name"; done
write tests/test_a.py 'import by_path, by_finder, importlib.metadata as m' 'def test_a(): assert m.version("by_path") == m.version("by_finder")'
pack tests
exits 0 on_host glibc-2.17 ./gpu-tests
silent inspect '.files[].path | select(contains("secret.txt"))'
