name: testdelta
description: Tells a reviewer what a pull request did to the tests, in one comment
branding:
  icon: check-square
  color: green

inputs:
  comment:
    description: >-
      When to create a comment: findings (any warning or error), changes, always or never.
      An existing comment is always brought up to date.
    default: findings
  fail-on:
    description: >-
      The level of finding that fails the job: error, warning or never.
      By default a pull request fails on an error, and other events never fail.
  waiver-label:
    description: The label with which a maintainer accepts a pull request's findings
    default: tests-accepted
  results:
    description: JUnit XML files of this commit's test run, one path or pattern a line, for the rule never-ran
  key:
    description: Tells apart the comments of a matrix's jobs
  path:
    description: The folder that the repository is checked out in
    default: .
  workflow:
    description: On workflow_run, the workflow file that makes the report
    default: .github/workflows/testdelta.yml
  dry-run:
    description: Print what would be written, and write nothing
    default: "false"
  token:
    description: The token to fetch and comment with
    default: ${{ github.token }}
  binary:
    description: The path of a testdelta that is already installed, to use in place of this Action's own

outputs:
  level:
    description: "The highest level of any finding: error, warning, note, none, or unknown when nothing was compared"
    value: ${{ steps.run.outputs.level }}
  errors:
    description: The number of findings that are errors
    value: ${{ steps.run.outputs.errors }}
  warnings:
    description: The number of findings that are warnings
    value: ${{ steps.run.outputs.warnings }}
  notes:
    description: The number of findings that are notes
    value: ${{ steps.run.outputs.notes }}
  added:
    description: The number of tests added
    value: ${{ steps.run.outputs.added }}
  removed:
    description: The number of tests removed
    value: ${{ steps.run.outputs.removed }}
  edited:
    description: The number of tests edited
    value: ${{ steps.run.outputs.edited }}
  accepted-by:
    description: The maintainer whose label waived the gate in this run
    value: ${{ steps.run.outputs.accepted-by }}
  report:
    description: The path of report.json, for the artifact that the commenting workflow reads
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install testdelta
      id: install
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - name: Run testdelta
      id: run
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_BINARY: ${{ inputs.binary || steps.install.outputs.binary }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_WAIVER_LABEL: ${{ inputs.waiver-label }}
        INPUT_WORKFLOW: ${{ inputs.workflow }}
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
