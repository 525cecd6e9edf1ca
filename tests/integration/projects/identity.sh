#!/usr/bin/env bash
# A bundle has the project's name and version, with the commit, marked if the tree is dirty.
source "$(dirname "$0")/../../support/project.sh"

need git
lists src <<<'add_test(a sh -c true)'
build
pack build
same "$(inspect '.name, .version')" 'demo 1.2.3'
git -C src init -q
git -C src add .
git -C src -c user.name=a -c user.email=a@example.invalid commit -qm First
pack build
version=1.2.3+git$(git -C src rev-parse HEAD | cut -c 1-7)
passes 1 --json report.json
same "$(report '.bundle.project, .bundle.version')" "demo $version"
echo >>src/CMakeLists.txt
pack build
same "$(inspect .version)" "$version.dirty"
pack build --name other --build-id nightly-7
same "$(inspect '.name, .version')" 'other nightly-7'
