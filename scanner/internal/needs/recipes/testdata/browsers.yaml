files:
  /usr/bin/node: program
  /node_modules/puppeteer/:
  /node_modules/playwright/:
  /root/.cache/puppeteer/chrome: program
  /root/.cache/ms-playwright/chrome: program
cases:
  - name: the browser lies in root's home
    run: node -e 'const p = require("puppeteer")'
    dir: /srv
    denied: [read /.cache/puppeteer]
  - name: another browser
    run: node -e 'require("puppeteer")'
    env: [PUPPETEER_EXECUTABLE_PATH=/opt/chrome]
  - name: Playwright
    run: node -e 'import { chromium } from "playwright"'
    denied: [read /.cache/ms-playwright]
  - name: installed, but not imported
    run: node -e 'require("http")'
