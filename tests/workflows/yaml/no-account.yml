on: push
permissions:
  contents: write
jobs:
  leg:
    runs-on: ubuntu-latest
    strategy:
      max-parallel: 4
      matrix:
        leg: [1, 2, 3, 4]
    steps:
      - uses: acme/holdfast@v2
        with:
          store: github
          name: deploy
      - run: |
          echo enter >> "$SCRATCH/trace"
          timeout 100 sh -c 'until [ -e "$SCRATCH/go" ]; do sleep 0.1; done'
          sleep 1
          echo leave >> "$SCRATCH/trace"
