name: Holdfast run-once
description: Run a script in one of the jobs that share a key, and give all of them its result.
branding:
  icon: lock
  color: blue

inputs:
  key:
    description: Stands for the work. Put the run's id in it for once a run, or a hash of the work's inputs.
    required: true
  run:
    description: The script. Only the winner runs it.
    required: true
  timeout-seconds:
    description: How long to wait for another job's result, in seconds or with a unit. It does not limit the script.
    default: "600"
  shell:
    description: The shell, with the meanings that it has on a `run` step. Without it the script stops at its first failing command.
  grace:
    description: How long a script that Holdfast stops may take to end before it is killed. The default is 10s.
  working-directory:
    description: Where the script runs, and what `path` is relative to.
  path:
    description: "Files, folders or patterns, one a line, that every job gets from the winner. `**` and `!` work as in actions/cache."
  on-abandon:
    description: What waiters do when the winner is cancelled or dies. The default is fail; retry elects another.
  store:
    description: Where the result is kept, such as s3://bucket/prefix or github. Without it, the Actions cache is used. The cache and a git store take no secrets.
  role-to-assume:
    description: "An AWS role to assume through GitHub's OIDC. The job needs `id-token: write`."
  aws-region:
    description: The AWS region, where the store's URL gives none.
  github-token:
    description: >-
      For asking whether the winner's job has died, which needs `actions: read`. It is also the token for a git
      store on this job's own server, which needs `contents: write`.
    default: ${{ github.token }}
  job-id:
    description: This job's id. Leave it at its default.
    default: ${{ job.check_run_id }}
  job-index:
    description: This job's place in its matrix. Leave it at its default.
    default: ${{ strategy.job-index }}
  job-total:
    description: How many jobs share the key. The more there are, the less often each asks the cache.
    default: ${{ strategy.job-total }}
  matrix:
    description: This job's leg of its matrix, which is shown to others. Leave it at its default.
    default: ${{ toJSON(matrix) }}

outputs:
  output:
    description: The script's stdout.
  outputs:
    description: What the script wrote to $GITHUB_OUTPUT, as a JSON object. Each is also an output by its own name.
  winner:
    description: true in the job that ran the script, and false in the others.
  exit-code:
    description: The script's exit code.

runs:
  using: node24
  main: ../src/action/launcher/run-once/main.cjs
  post: ../src/action/launcher/run-once/post.cjs
