# Posts the report that testdelta.yml made, on forks' pull requests too. It runs once it is on the default branch.
name: testdelta comment

# This job can write, so it checks out nothing of the pull request and reads the report only as data.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [testdelta]
    types: [completed]

permissions: {}

concurrency:
  group: >-
    testdelta-comment-${{ github.event.workflow_run.head_repository.id }}-${{
    github.event.workflow_run.head_branch }}-${{ github.event.workflow_run.head_sha }}

jobs:
  comment:
    name: comment
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: read # for the report
      contents: read
      pull-requests: write # for the comment
    steps:
      # The default branch, for the Action itself.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] actionlint does not know `$/`
