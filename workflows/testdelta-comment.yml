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
      pull-requests: write # for the comment
    steps:
      - uses: testdelta/testdelta@v0 # zizmor: ignore[unpinned-uses]
