package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial"
)

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [flags] IMAGE... [-- ARG...]",
		Short: "Run images under podman or Docker as OpenShift would",
		Long: `Scan each image, then run it three times under podman or Docker: as its own user,
and as the first and the last UID of a namespace's range. If those runs do worse,
one more under a tracer shows the call that was denied. The containers get no
network and nothing of this machine. The exit code is 3 if the image fails as its
own user too.

With --read-only, print the volumes that readOnlyRootFilesystem takes, and prove
them with one more run.`,
		Example: `  uidready verify quay.io/shop/web:1.4 --probe-http 8080/healthz
  uidready verify containers-storage:localhost/db:dev --env POSTGRES_PASSWORD=test
  uidready verify quay.io/shop/web:1.4 --with quay.io/shop/db:16 --with-env POSTGRES_PASSWORD=test
  uidready verify quay.io/shop/web:1.4 --read-only
  helm template shop ./chart | uidready verify --manifests - -n shop`,
	}
	inv := newInvocation(cmd, withAll)
	var flags trialFlags
	flags.register(cmd)
	var containerfile containerfileFlag
	containerfile.register(cmd, locateUsage)
	inv.addManifestFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inv.manifests.UIDRange, inv.manifests.ReadSecrets = flags.given.UIDRange, true
		targets, err := inv.targets(cmd.Context(), args)
		if err != nil {
			return err
		}
		options, err := flags.options(inv)
		if err != nil {
			return err
		}
		defer outlastSignals()()
		batch := inv.batch()
		batch.Jobs = cmp.Or(batch.Jobs, 1) // Runs compete for processor and memory.
		batch.Judge = func(ctx context.Context, image *layers.Snapshot, scan scanner.Options) (report.Image, error) {
			// An audited pod has its volumes already, and is run as it is unless the flag asks for more.
			forImage := options
			forImage.FindVolumes = scan.Pod.ReadOnlyRoot && (inv.pod.commandLine.readOnly || len(inv.images.reports)+len(inv.manifests.Paths) == 0)
			return trial.Verify(ctx, image, scan, forImage)
		}
		if err := containerfile.locate(&batch); err != nil {
			return err
		}
		return inv.finish(&report.Report{Images: scanner.Scan(cmd.Context(), inv.client, targets, batch)})
	}
	return cmd
}
