name: Release

on:
  workflow_dispatch:
    inputs:
      version:
        description: The version in CMakeLists.txt, such as 1.2.3
        required: true

permissions:
  contents: read

concurrency: release

jobs:
  package:
    uses: ./.github/workflows/actions.yml
    # Its jobs on the git store push to refs/holdfast/.
    permissions:
      contents: write

  test:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The workflow tests run in a network namespace, which Ubuntu denies to ordinary users.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
      - uses: ./.github/actions/unpack-dist
      - name: Test the packaged binary
        run: HOLDFAST_TEST_BINARY=$PWD/dist/linux-x64/holdfast scripts/test

  tag:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          # With every tag.
          fetch-depth: 0
      - uses: ./.github/actions/unpack-dist
      - name: Tag and publish
        env:
          VERSION: ${{ inputs.version }}
          GH_TOKEN: ${{ github.token }}
        run: |
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          scripts/release "$VERSION"
          tag=v${VERSION#v}
          git push --atomic origin "$tag" "+${tag%%.*}"
          gh release create "$tag" --verify-tag --generate-notes dist/archives/*
