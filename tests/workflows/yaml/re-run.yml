on: push
jobs:
  reserve:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        leg: [a, b, c]
    steps:
      - id: lock
        uses: acme/holdfast/acquire@v2
        with:
          name: deploy
          pool: red, green, blue
          timeout: 0
          # act has no strategy.job-index.
          job-index: ${{ matrix.leg }}
      - run: echo "${{ matrix.leg }} ${{ steps.lock.outputs.slot }}" >> "$SCRATCH/trace"
