# What `/setup` asks GitHub for when it creates the App. It fills in the addresses.
# GitHub does not read this file: to change an existing App, use its settings page.
name: Alibi
description: Says whether a pull request probably caused its CI failure, and which issue tracks it.
public: false

default_permissions:
  metadata: read
  contents: read # .github/alibi.yml, reverts, and the commits between two builds
  actions: read # runs and logs; `/setup` offers write, for `/alibi rerun`
  checks: read # other CI systems' checks, and why a job was cancelled
  statuses: read # other CI systems' statuses
  issues: write # the index of issues, `/alibi file` and reactions
  pull_requests: write # replies and labels

default_events:
  - issue_comment
  - issues
  - pull_request
  - repository
  - workflow_run
