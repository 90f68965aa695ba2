# Reports what each pull request did to the tests. A fork's pull request gets the job summary but no comment.
name: testdelta

on:
  pull_request:
    # `edited` runs it again when the base branch is changed, and `labeled` when a maintainer accepts the findings.
    types: [opened, synchronize, reopened, edited, labeled]
  merge_group:

permissions: {}

concurrency:
  # With the commit in the group, a re-run of an old commit cannot cancel the run of the newest.
  group: testdelta-${{ github.ref }}-${{ github.event.pull_request.head.sha }}
  cancel-in-progress: true

jobs:
  testdelta:
    name: testdelta
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: testdelta/testdelta@v0 # zizmor: ignore[unpinned-uses]
