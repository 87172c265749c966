// Package sampleapp is a guest book as it might come from a plain Kubernetes cluster:
// OpenShift refuses its pod and, once that is cured, its image crashes.
package sampleapp

import (
	_ "embed"

	"github.com/uidready/uidready/testimages"
)

// Name is the image as Manifests names it.
const Name = "registry.example.com/guestbook:1"

// Manifests holds its Deployment, ConfigMap and claim.
//
//go:embed guestbook.yaml
var Manifests string

//go:embed run.sh
var script string

// Image builds the application on a base with a shell and busybox's httpd.
func Image(base testimages.Layer) testimages.Image {
	const app = testimages.AppID
	return testimages.Image{
		User: "1500", Entrypoint: []string{"/opt/guestbook/run.sh"}, Ports: []string{"8080/tcp"},
		Layers: []testimages.Layer{base, testimages.Step("COPY --chown=app guestbook /opt/guestbook",
			testimages.Dir("opt", 0o755),
			testimages.Dir("opt/guestbook", 0o755).Owned(app, app),
			testimages.Dir("opt/guestbook/site", 0o755).Owned(app, app),
			testimages.File("opt/guestbook/run.sh", 0o755, script).Owned(app, app),
		)},
	}
}
