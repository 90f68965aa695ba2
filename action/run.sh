#!/usr/bin/env bash
# Turns the Action's inputs into arguments. They arrive in the environment, so the shell never reads one as code.
set -euo pipefail

arguments=()
# An empty input leaves the command's default. With `=`, a value that starts with `-` stays a value.
option() { [[ -z $2 ]] || arguments+=("$1=$2"); }

if [[ $GITHUB_EVENT_NAME == workflow_run ]]; then
  arguments+=(comment)
  option --workflow "$INPUT_WORKFLOW"
else
  arguments+=(ci)
  option --report "$(mktemp -d "$RUNNER_TEMP/testdelta.XXXXXX")/report.json"
  option --repo "$INPUT_PATH"
  option --fail-on "$INPUT_FAIL_ON"
  option --waiver-label "$INPUT_WAIVER_LABEL"

  # One pattern a line. One that matches nothing stays as it is, and testdelta reports the missing file.
  shopt -s globstar 2>/dev/null || true # macOS's bash 3 has no `**`
  IFS=$'\r\n'
  for file in $INPUT_RESULTS; do option --results "$file"; done
fi
option --comment "$INPUT_COMMENT"
option --key "$INPUT_KEY"

case $INPUT_DRY_RUN in
  true | True | TRUE) arguments+=(--dry-run) ;;
  false | False | FALSE | "") ;;
  *)
    echo "::error title=testdelta::The input dry-run must be true or false."
    exit 2
    ;;
esac

exec "$INPUT_BINARY" "${arguments[@]}"
