# Save as .github/workflows/image.yml, and replace your-org with the home of your copy of uidready.
name: image
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: docker build -t app:ci .
      - uses: your-org/uidready/.github/actions/scan@main
        with:
          image: docker-daemon:app:ci
          containerfile: Dockerfile
      - if: ${{ !cancelled() && hashFiles('uidready.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: uidready.sarif
