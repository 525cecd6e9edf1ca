# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that packs and runs T, a pytest suite on PyTorch's CUDA build.
source "$root/scripts/lib/pythons.sh"
make_python venv torch "${torch_packages[@]}"
pytest=$pythons/torch/bin/pytest

mkdir T
cp -r "$root/tests/fixtures/workload_t" T/tests
archive_environment() { tar -c -C "$pythons" torch | zstd -q -T2 -3 -o T.tar.zst; }

say "Packing T"
for ((round = 0; round < (rounds + 4) / 5; round++)); do
  measure T-tar archive_environment
  archive_size=$(megabytes T.tar.zst)
  rm -f T.tar.zst T.bundle
  measure_memory T-pack kpack bundle --tests T/tests --python "$pythons/torch" -o T.bundle 2>/dev/null
done
[[ $(./T.bundle | tail -n 1) == '20 passed, 0 failed, 0 skipped' ]] || die "T did not run whole"

say "Running T"
"$pytest" T/tests >/dev/null
sync
for ((round = 0; round < rounds; round++)); do
  measure T-plain "$pytest" T/tests
  measure T-warm ./T.bundle
  measure T-plain-k "$pytest" T/tests -k 1
  measure T-warm-k ./T.bundle -k 1
  measure T-warm-shard ./T.bundle --shard 1/2
done

row 'T, pack' T-pack "\`tar \\| zstd -T2 -3\` of its environment" T-tar
row 'T, warm run' T-warm 'pytest, in place' T-plain
row "T, warm run with \`-k\`" T-warm-k "pytest \`-k\`, in place" T-plain-k
row 'T, warm run of one shard of two' T-warm-shard "pytest \`-k\` of half the cases, in place" T-plain-k
remark "T's environment is $(megabytes "$pythons/torch") MB, its archive $archive_size MB, and its bundle $(megabytes T.bundle) MB."
remark "Packing T peaks at $(peak T-pack) MiB."
rm T.bundle
