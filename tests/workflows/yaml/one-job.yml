on: push
jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - id: lock
        uses: acme/holdfast@v2
        with:
          name: deploy
      - run: |
          echo "acquired ${{ steps.lock.outputs.acquired }}" >> "$SCRATCH/trace"
          HOLDFAST_HELD="" "$HOLDFAST" run -n deploy -- true || echo "others get $?" >> "$SCRATCH/trace"
