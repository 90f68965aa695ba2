- id: testdelta
  name: testdelta
  description: Stops a commit that focuses a test, and shows what else it does to the tests
  entry: testdelta compare --base HEAD --staged --changed-only
  language: rust
  pass_filenames: false
  # pre-commit passes over deleted files, and a commit that only deletes tests must be seen.
  always_run: true
  # Warnings do not fail the hook, and pre-commit would hide them.
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
