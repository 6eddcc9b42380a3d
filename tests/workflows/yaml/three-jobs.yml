on: push
jobs:
  acquire:
    runs-on: ubuntu-latest
    outputs:
      key: ${{ steps.lock.outputs.key }}
    steps:
      - id: lock
        uses: acme/holdfast/acquire@v2
        with:
          name: deploy
  work:
    needs: acquire
    runs-on: ubuntu-latest
    steps:
      - uses: acme/holdfast@v2
        with:
          key: ${{ needs.acquire.outputs.key }}
      - run: |
          HOLDFAST_HELD="" "$HOLDFAST" run -n deploy -- true || echo "others get $?" >> "$SCRATCH/trace"
  release:
    needs: [acquire, work]
    if: always()
    runs-on: ubuntu-latest
    steps:
      - run: |
          HOLDFAST_HELD="" "$HOLDFAST" run -n deploy -- true || echo "others get $?" >> "$SCRATCH/trace"
      - id: release
        uses: acme/holdfast/release@v2
        with:
          key: ${{ needs.acquire.outputs.key }}
      - run: echo "released ${{ steps.release.outputs.released }}" >> "$SCRATCH/trace"
