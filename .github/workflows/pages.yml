# Builds the book, and pushes it to the branch gh-pages. See docs/publishing.md.
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

concurrency:
  group: pages
  cancel-in-progress: true

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Refuse a public repository that holds the solutions
        if: ${{ !github.event.repository.private }}
        run: |
          if [ -d solutions ]; then
            echo "::error::solutions/ is public. See docs/publishing.md."
            exit 1
          fi
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: make book
      - name: Push the site
        run: |
          .venv/bin/python -m pip install ghp-import
          git config user.name "github-actions"
          git config user.email "github-actions@users.noreply.github.com"
          .venv/bin/ghp-import --no-jekyll --no-history --push --force _build/html
