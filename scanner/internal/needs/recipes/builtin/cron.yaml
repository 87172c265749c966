name: cron
match:
  - programs: [cron, crond]
skip: $(has -V|-h|--help)
needs:
  - root: $(name)
    why: runs cron, and cron switches to the user of each job
    advice: run the jobs as a CronJob, or with supercronic
---
name: cron-crontab
match:
  - programs: [crontab]
    if: $(word 1) is -|-u|[^-].*
needs:
  - root: $(name)
    level: likely
    why: installs a crontab
    advice: run the jobs as a CronJob, or with supercronic
