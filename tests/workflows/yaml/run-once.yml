on: push
jobs:
  leg:
    runs-on: ubuntu-latest
    strategy:
      max-parallel: 4
      matrix:
        leg: [1, 2, 3, 4]
    steps:
      - name: Let all legs ask at once
        run: |
          touch "$SCRATCH/ready-${{ matrix.leg }}"
          timeout 100 sh -c 'until [ "$(find "$SCRATCH" -name "ready-*" | wc -l)" = 4 ]; do sleep 0.1; done'
      - id: build
        uses: acme/holdfast/run-once@v2
        with:
          key: build-${{ github.run_id }}
          path: dist
          run: |
            echo "built by ${{ matrix.leg }}" >> "$SCRATCH/trace"
            mkdir dist
            echo "file-${{ matrix.leg }}" > dist/app
            echo "tag=tag-${{ matrix.leg }}" >> "$GITHUB_OUTPUT"
            printf "out-${{ matrix.leg }}"
      - run: |
          got="${{ steps.build.outputs.output }} ${{ steps.build.outputs.tag }} $(cat dist/app)"
          echo "got $got winner=${{ steps.build.outputs.winner }}" >> "$SCRATCH/trace"
