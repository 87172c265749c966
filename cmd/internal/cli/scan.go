package cli

import (
	"github.com/spf13/cobra"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

func newScanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan [flags] IMAGE... [-- ARG...]",
		Short: "Tell whether images run under an arbitrary UID, without running them",
		Long: `Tell whether images run under an arbitrary UID, and why not. Nothing is executed.

IMAGE is spelled as podman and skopeo spell it: quay.io/org/app:1, oci:DIR[:TAG],
oci-archive:FILE[:TAG], docker-archive:FILE[:NAME], docker-daemon:NAME or
containers-storage:NAME. A path to an archive or layout works bare; any other
bare name means a registry. The arguments after -- replace CMD.`,
		Example: `  uidready scan quay.io/shop/web:1.4
  uidready scan docker-daemon:web:dev --containerfile Dockerfile
  uidready scan containers-storage:localhost/web:dev --writable /app/data
  uidready scan --images-from images.txt -o fleet.html -o fleet.json`,
	}
	inv := newInvocation(cmd, withAll)
	var containerfile containerfileFlag
	containerfile.register(cmd, locateUsage)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		batch := inv.batch()
		if err := containerfile.locate(&batch); err != nil {
			return err
		}
		targets, err := inv.targets(cmd.Context(), args)
		if err != nil {
			return err
		}
		return inv.finish(&report.Report{Images: scanner.Scan(cmd.Context(), inv.client, targets, batch)})
	}
	return cmd
}
