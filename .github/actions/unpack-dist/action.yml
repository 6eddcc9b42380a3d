name: Unpack dist
description: Puts what this run's package job built into dist/.

runs:
  using: composite
  steps:
    - uses: actions/download-artifact@v5
      with:
        name: dist
    # Alpine has no bash, and on Windows the runner offers bash but not sh.
    - if: runner.os != 'Windows'
      run: tar -xf dist.tar && rm dist.tar
      shell: sh
    - if: runner.os == 'Windows'
      run: tar -xf dist.tar && rm dist.tar
      shell: bash
