# Turns an issue that you label "campaign" into a pull request. Copy it to .github/workflows/, and see docs/pull-requests.md.
# No script here has an expression in it: the issue's text goes from the event's file to other files.
name: Issue to pull request

on:
  issues:
    types: [labeled]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  # Agents run only in this job, whose token cannot write and is not left in the checkout.
  campaign:
    if: github.event.label.name == 'campaign'
    concurrency: campaign-${{ github.event.issue.number }}
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    permissions:
      contents: read
    env:
      GATE: npm test
      SETUP: npm ci
      MODELS: claude
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Install bubblewrap
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu lets only a program with a profile make user namespaces.
          printf '%s\n' 'abi <abi/4.0>,' 'include <tunables/global>' \
            'profile bwrap /usr/bin/bwrap flags=(unconfined) {' '  userns,' '}' | sudo tee /etc/apparmor.d/bwrap
          sudo apparmor_parser -r /etc/apparmor.d/bwrap

      - name: Install the programs
        env:
          PACKAGE: ${{ vars.CAMPAIGN_PACKAGE }}
        run: |
          npm install --global @anthropic-ai/claude-code \
            "${PACKAGE:?Set the repository variable CAMPAIGN_PACKAGE to the address of a tarball of coding-campaign.}"

      - name: Write the mission
        run: |
          # The issue is quoted as code, so in the pull request it mentions nobody and closes no other issue.
          jq --raw-output '.issue
            | "\(.title)\n\n\(.body // "")" as $text
            | ("`" * ([2, ($text | scan("`+") | length)] | max + 1)) as $fence
            | "Do what this issue asks.\n\n\($fence)text\n\($text)\n\($fence)\n\nFixes #\(.number)"
          ' "$GITHUB_EVENT_PATH" >"$RUNNER_TEMP/mission.md"

      - name: Run the campaign
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
        run: |
          # The log quotes agents, and the runner must not take their words for its commands.
          pause=$(openssl rand -hex 16)
          echo "::stop-commands::$pause"
          trap 'echo "::$pause::"' EXIT
          campaign run "$RUNNER_TEMP/mission.md" --state "$RUNNER_TEMP/state" \
            --gate "$GATE" ${SETUP:+--setup "$SETUP"} ${MODELS:+--models "$MODELS"} \
            --yes --allow commit --window 5h 2>&1

      - name: Write the report
        if: ${{ !cancelled() }}
        run: |
          campaign report --state "$RUNNER_TEMP/state" --out "$RUNNER_TEMP/result"
          cat "$RUNNER_TEMP/result/report.md" >>"$GITHUB_STEP_SUMMARY"

      - name: Pack the commits
        run: |
          commit=$(campaign status --state "$RUNNER_TEMP/state" --json | jq --raw-output '.checkpoints[-1].commit')
          git update-ref refs/result "$commit"
          git bundle create "$RUNNER_TEMP/result/commits.bundle" HEAD..refs/result

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: result
          path: ${{ runner.temp }}/result
          overwrite: true

  # This job can write, so it checks out and runs nothing that an agent made.
  pull-request:
    needs: campaign
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4

      - uses: actions/download-artifact@v4
        with:
          name: result
          path: ${{ runner.temp }}/result

      - name: Open the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          branch=campaign/issue-$(jq '.issue.number' "$GITHUB_EVENT_PATH")-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT
          git fetch "$RUNNER_TEMP/result/commits.bundle" refs/result
          git push origin "FETCH_HEAD:refs/heads/$branch"
          tail --lines=+3 "$RUNNER_TEMP/result/report.md" >"$RUNNER_TEMP/body.md"
          # A squash would put the title in a commit, so it loses what could name an issue or a person there.
          jq --join-output '.issue.title | gsub("[#@[:cntrl:]]|(?<=GH)-|://"; " "; "i")' "$GITHUB_EVENT_PATH" |
            xargs --null gh pr create --head "$branch" --body-file "$RUNNER_TEMP/body.md" --title
