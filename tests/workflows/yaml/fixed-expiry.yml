on: push
jobs:
  twice:
    runs-on: ubuntu-latest
    steps:
      - uses: acme/holdfast@v2
        with:
          name: deploy
          expires: 5s
      - id: second
        uses: acme/holdfast@v2
        with:
          name: deploy
          timeout: 10s
      - run: echo "second ${{ steps.second.outputs.acquired }}" >> "$SCRATCH/trace"
  next:
    needs: twice
    runs-on: ubuntu-latest
    steps:
      - id: lock
        uses: acme/holdfast@v2
        with:
          name: deploy
          timeout: 0s
      - run: echo "next ${{ steps.lock.outputs.acquired }}" >> "$SCRATCH/trace"
