# Only read: registryDirectory in the source of Playwright, and puppeteer/puppeteer#9581.
# The build downloads a browser into its own HOME.
name: browsers
match:
  - imports: [playwright, playwright-chromium, '@playwright/test']
  - imports: puppeteer
    unless: [$(env PUPPETEER_EXECUTABLE_PATH), '$(exists .puppeteerrc* puppeteer.config.*)']
vars:
  caches: [$(env XDG_CACHE_HOME), $(env HOME)/.cache]
needs:
  - read: [$(env PLAYWRIGHT_BROWSERS_PATH), $(caches)/ms-playwright]
    unless: $(name) is puppeteer.*
    level: likely
    why: looks for its browsers
    advice: set PLAYWRIGHT_BROWSERS_PATH to a place outside HOME before they are installed
  - read: [$(env PUPPETEER_CACHE_DIR), $(env HOME)/.cache/puppeteer]
    if: $(name) is puppeteer.*
    unless: $(exists /usr/bin/chromium* /usr/bin/google-chrome*)
    level: likely
    why: looks for its browser
    advice: set PUPPETEER_CACHE_DIR to a place outside HOME before it is installed
