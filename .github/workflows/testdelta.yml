# Finds what each pull request did to the tests, with a read-only token. testdelta-comment.yml posts the report.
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
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - id: testdelta
        uses: ./ # zizmor: ignore[self-repository] actionlint does not know `$/`
        with:
          comment: never
      - if: ${{ !cancelled() && steps.testdelta.outputs.report }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: testdelta-report
          path: ${{ steps.testdelta.outputs.report }}
          overwrite: true
