on: push
jobs:
  loser:
    runs-on: ubuntu-latest
    steps:
      - run: setsid "$WORK" daemon >/dev/null 2>&1 </dev/null & sleep 0.2
      - uses: acme/holdfast@v2
        with:
          name: deploy
          lease: 4s
      - run: |
          setsid "$WORK" child stubborn &
          "$WORK" step
          echo "the step went on" >> "$SCRATCH/trace"
      - run: echo "the next step ran" >> "$SCRATCH/trace"
      - if: always()
        run: |
          sleep 0.3
          echo "tidied up after ${{ job.status }}" >> "$SCRATCH/trace"
  neighbour:
    runs-on: ubuntu-latest
    steps:
      - uses: acme/holdfast@v2
        with:
          name: other
      - run: |
          "$WORK" neighbour &
          timeout 100 sh -c 'until [ -e "$SCRATCH/done" ]; do sleep 0.1; done'
          echo "the neighbour finished" >> "$SCRATCH/trace"
