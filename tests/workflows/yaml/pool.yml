on: push
jobs:
  leg:
    runs-on: ubuntu-latest
    strategy:
      max-parallel: 6
      matrix:
        leg: [1, 2, 3, 4, 5, 6]
    steps:
      - name: Let all legs ask at once
        run: |
          touch "$SCRATCH/ready-${{ matrix.leg }}"
          timeout 100 sh -c 'until [ "$(find "$SCRATCH" -name "ready-*" | wc -l)" = 6 ]; do sleep 0.1; done'
      - id: lock
        uses: acme/holdfast@v2
        with:
          name: deploy
          pool: blue, green
      - run: |
          echo "enter ${{ steps.lock.outputs.slot }}" >> "$SCRATCH/trace"
          sleep 1
          echo "leave ${{ steps.lock.outputs.slot }}" >> "$SCRATCH/trace"
