on: push
jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - uses: acme/holdfast@v2
        with:
          name: deploy
          context: long job
          lease: 3s
      - run: |
          echo working
          timeout 100 sh -c 'while [ -d "$SCRATCH" ]; do sleep 0.1; done'
