on: push
jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - uses: acme/holdfast@v2
        with:
          name: deploy
      - run: |
          setsid "$WORK" "$NAME" >/dev/null 2>&1 </dev/null &
          timeout 100 sh -c 'until [ -e "${WORK%/*}/$NAME.started" ]; do sleep 0.1; done'
          exit "$CODE"
