package main

import ti "github.com/uidready/uidready/testimages"

// sample is an image with one of the faults that real ones have.
type sample struct {
	name, story string
	image       ti.Image
}

const reportScript = `#!/bin/sh
set -e
date > /app/data/started
mkdir -p "$HOME/.cache/report"
echo $$ > /run/report.pid
`

const workerScript = `#!/bin/sh
set -e
. /etc/worker/settings
echo "started" >> /var/log/worker/worker.log
`

var samples = []sample{
	{
		name:  "report:1",
		story: "A script that was only ever run as root. It writes a data file, a cache in HOME and a pid file.",
		image: ti.Image{Cmd: []string{"/app/run.sh"}, Layers: []ti.Layer{
			ti.Base(),
			ti.Step("COPY run.sh /app/", ti.Dir("app", 0o755), ti.File("app/run.sh", 0o755, reportScript)),
			ti.Step("RUN mkdir /app/data", ti.Dir("app", 0o755), ti.Dir("app/data", 0o755)),
		}},
	},
	{
		name:  "worker:1",
		story: "A service with an account of its own, which reads its settings through its group. A plain chgrp 0 would lock it out.",
		image: ti.Image{User: "app", Cmd: []string{"/worker.sh"}, Layers: []ti.Layer{
			ti.Base(),
			ti.Step("COPY --chown=root:app settings /etc/worker/",
				ti.Dir("etc", 0o755), ti.Dir("etc/worker", 0o755), ti.File("etc/worker/settings", 0o640, "QUEUE=orders\n").Owned(0, ti.AppID)),
			ti.Step("RUN install -d -o app -g app /var/log/worker",
				ti.Dir("var", 0o755), ti.Dir("var/log", 0o755), ti.Dir("var/log/worker", 0o755).Owned(ti.AppID, ti.AppID)),
			ti.Step("COPY worker.sh /", ti.File("worker.sh", 0o755, workerScript)),
		}},
	},
}
