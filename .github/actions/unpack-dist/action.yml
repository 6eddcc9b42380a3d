name: Unpack dist
description: Puts what this run's package job built into dist/.

runs:
  using: composite
  steps:
    - uses: actions/download-artifact@v5
      with:
        name: dist
    - run: tar -xf dist.tar && rm dist.tar
      shell: sh
