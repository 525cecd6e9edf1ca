# .github/workflows/gpu-tests.yml: pack once, run four shards on GPU runners, and judge the whole.
name: GPU tests
on: [push, pull_request]
jobs:
  pack:
    runs-on: [self-hosted, cuda-toolkit]
    steps:
      - uses: actions/checkout@v4
      - run: kpack bundle --tests tests/ --build
      - uses: actions/upload-artifact@v4
        with: {name: bundle, path: gpu-tests, compression-level: 0}
  test:
    needs: pack
    runs-on: [self-hosted, gpu]
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/download-artifact@v4
        with: {name: bundle}
      # An artifact loses its execute bit.
      - run: chmod +x gpu-tests && rm -rf results-*
      - run: ./gpu-tests --shard ${{ matrix.shard }}/4 --json 'shard-{shard}.json' --output-dir 'results-{shard}'
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
      # GitHub refuses some file names, so the logs and kept files go apart from the report.
      - uses: actions/upload-artifact@v4
        if: ${{ failure() }}
        with:
          name: shard-${{ matrix.shard }}-files
          path: results-*
  report:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: [self-hosted, cuda-toolkit]
    steps:
      - run: rm -rf shards
      - uses: actions/download-artifact@v4
        with: {pattern: shard-*, path: shards, merge-multiple: true}
      - run: kpack merge shards/*.json --html report.html --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            report.html
            shards
