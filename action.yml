name: Alibi
description: Says on a pull request whether it probably caused its CI failure
branding:
  icon: search
  color: blue

inputs:
  token:
    description: The workflow's own token. Alibi finds its replies by the login github-actions[bot]
    default: ${{ github.token }}
  binary:
    description: The path of an alibi binary to run, in place of a download
    default: ""
  releases-url:
    description: Where the releases are, if not in this Action's repository. Files are read from URL/vVERSION/
    default: ""
  sha256:
    description: The archive's checksum, in place of the one that is published beside it
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run"
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_RELEASES_URL: ${{ inputs.releases-url }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
