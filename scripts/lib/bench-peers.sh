# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that gives other packers the files that kpack packed of L.
source "$root/scripts/lib/workloads.sh"
source "$root/scripts/lib/pythons.sh"
install_packages binutils fuse3 libpython3-dev makeself squashfs-tools squashfuse
make_python venv pyinstaller "${usual_packages[@]}" pyinstaller shiv

run_here="cd root && LD_LIBRARY_PATH=../$library_folder ./reference_test"
mkdir peers peers/mount
printf '%s\n' 'import subprocess, sys' "sys.exit(subprocess.call('$run_here', shell=True, cwd=sys._MEIPASS + '/files'))" >peers/frozen.py

# As data, so that PyInstaller takes these and no others.
pack_frozen() {
  "$pythons/pyinstaller/bin/pyinstaller" --log-level ERROR --clean --onefile --workpath peers/work \
    --specpath peers/work --distpath peers --add-data "$PWD/files:files" peers/frozen.py
}
pack_makeself() { makeself --quiet --zstd files peers/makeself.run L sh -c "'$run_here'"; }
pack_squashfs() { mksquashfs files peers/squashfs -quiet -no-progress -noappend -comp zstd -Xcompression-level 3; }
pack_tar() { tar -c -C files . | zstd -q -f -T"$(nproc)" -3 -o peers/tar.zst; }

run_frozen() { peers/frozen; }
run_makeself() { peers/makeself.run --quiet --noprogress; }
run_squashfs() {
  local status=0
  squashfuse peers/squashfs peers/mount
  (cd peers/mount && sh -c "$run_here") || status=$?
  fusermount3 -uz peers/mount
  return "$status"
}
run_tar() {
  mkdir peers/unpacked
  zstd -dc peers/tar.zst | tar -x -C peers/unpacked
  (cd peers/unpacked && sh -c "$run_here")
  rm -r peers/unpacked
}

declare -A peer_titles=([frozen]="PyInstaller \`--onefile\`" [makeself]="makeself \`--zstd\`"
  [squashfs]='squashfs, with squashfuse' [tar]="\`tar \\\\| zstd\`")
peers=(frozen makeself squashfs tar)
[[ -w /dev/fuse ]] || { say "There is no FUSE here, so squashfs is left out" && peers=(frozen makeself tar); }

say "Packing with the peers, once each"
for peer in "${peers[@]}"; do
  rm L.bundle && sync
  measure peers-pack kpack bundle --tests L -o L.bundle
  measure "$peer-pack" "pack_$peer"
done
say "Running them"
./L.bundle >/dev/null
for ((round = 0; round < few_rounds; round++)); do
  for peer in "${peers[@]}"; do
    sync
    measure peers-warm ./L.bundle
    measure "$peer-run" "run_$peer"
  done
done
for peer in "${peers[@]}"; do row 'L, pack' peers-pack "${peer_titles[$peer]}" "$peer-pack"; done
for peer in "${peers[@]}"; do row 'L, warm run' peers-warm "${peer_titles[$peer]}" "$peer-run"; done
remark "L takes $(megabytes peers/frozen) MB with PyInstaller, $(megabytes peers/makeself.run) MB with makeself," \
  "and $(megabytes L.bundle) MB with kpack."
rm -r peers
