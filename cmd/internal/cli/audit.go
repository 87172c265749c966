package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/shellquote"
	"github.com/uidready/uidready/scanner/workload"
)

type auditFlags struct {
	options workload.Options
	live    bool
	cluster workload.Cluster
	emit    emitFlags
}

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit [flags] PATH...|-|--cluster",
		Short: "Tell whether OpenShift admits a set of workloads, and whether they then run",
		Long: `Tell whether OpenShift admits the pods of a set of manifests, and scan each
image as its pod will run it. No cluster is needed and nothing is executed.

PATH is a YAML or JSON file, a directory of them, a Helm chart (a directory or
a .tgz), a kustomize overlay, or - for standard input.
Namespaces, roles, bindings, SCCs, ConfigMaps and claims in the input count.`,
		Example: `  uidready audit ./chart --values prod.yaml --release-name shop -n shop
  uidready audit overlays/prod --skip-images --openshift 4.21 --emit-patch openshift.yaml
  uidready audit --cluster -A -o audit.json -o audit.html`,
	}
	var f auditFlags
	f.define(cmd.Flags())
	f.defineCluster(cmd.Flags())
	addChartFlags(cmd, &f.options.Chart)
	inv := newInvocation(cmd, withRegistry|withPod|withReport)
	inv.planFiles = f.emit.plan
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := f.audit(cmd, args)
		if err != nil {
			return err
		}
		return inv.finish(f.scan(inv, result))
	}
	return cmd
}

// audit reads the input and decides on admission.
func (f *auditFlags) audit(cmd *cobra.Command, args []string) (*workload.Result, error) {
	if err := f.prepare(cmd, args); err != nil {
		return nil, err
	}
	return workload.Audit(cmd.Context(), f.options)
}

// scan judges the images, and writes the files of the cures.
func (f *auditFlags) scan(inv *invocation, result *workload.Result) *report.Report {
	ctx := inv.cmd.Context()
	result.Targets = inv.auditedTargets(result)
	audited := result.Scan(ctx, inv.client, inv.batch())
	if ctx.Err() == nil {
		audited.Notices = append(audited.Notices, f.emit.write(result)...)
	}
	return audited
}

func (f *auditFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.options.OpenShift, "openshift", "", "judge with the stock SCCs of this `VERSION` (default 4.22)")
	flags.StringVar(&f.options.UIDRange, "uid-range", "", "give namespaces without SCC annotations the UIDs `START/SIZE`, or START-END")
	flags.StringVarP(&f.options.Namespace, "namespace", "n", "", "put objects that name no `NAMESPACE` in this one")
	flags.BoolVar(&f.options.SkipImages, "skip-images", false, "check admission only, and fetch no image")
	flags.BoolVar(&f.options.ChangeUID, "change-uid", false, "also cure pods that would use a PersistentVolumeClaim under another UID; only if it is new, or its data is re-owned")
	flags.StringVar(&f.emit.patch, "emit-patch", "", "write to `FILE` the safe cures of the rejected workloads, as a kustomize patch")
	flags.StringVar(&f.emit.scc, "emit-scc", "", "write to `FILE` a minimal SCC, Role and RoleBinding for each account with rejected workloads")
	for _, name := range []string{"emit-patch", "emit-scc"} {
		markOutput(flags, name)
		annotate(flags, name, commandLineNote)
	}
}

func (f *auditFlags) defineCluster(flags *pflag.FlagSet) {
	flags.Lookup("namespace").Usage += "; with --cluster, read this one"
	flags.Lookup("openshift").Usage += "; with --cluster, the default is the cluster's"
	flags.BoolVar(&f.live, "cluster", false, "read the objects from the cluster of the kubeconfig; nothing is changed there")
	flags.BoolVarP(&f.cluster.AllNamespaces, "all-namespaces", "A", false, "with --cluster, read every namespace")
	flags.StringVar(&f.cluster.Context, "context", "", "with --cluster, use the kubeconfig's context `NAME`")
	flags.StringVar(&f.cluster.Kubeconfig, "kubeconfig", "", "with --cluster, use `FILE` in place of $KUBECONFIG or ~/.kube/config")
	markFile(flags, "kubeconfig")
	// A kubeconfig can name a program to run, so a checked-out repository's config file must not choose one.
	for _, name := range []string{"cluster", "all-namespaces", "context", "kubeconfig"} {
		annotate(flags, name, commandLineNote)
	}
}

func (f *auditFlags) prepare(cmd *cobra.Command, args []string) error {
	switch _, afterDash := splitAtDash(cmd, args); {
	case len(afterDash) > 0:
		return usageError(cmd, "each container takes its arguments from the manifest; remove the -- and what follows")
	case f.live && len(args) > 0:
		return usageError(cmd, "give manifests or --cluster, not both")
	case !f.live && f.cluster != workload.Cluster{}:
		return usageError(cmd, "-A, --context and --kubeconfig need --cluster")
	case !f.live && len(args) == 0:
		return usageError(cmd, "name manifest files or directories, - for standard input, or --cluster")
	case len(args) == 1 && isImageName(args[0]):
		return usageError(cmd, "%q is no file, and looks like an image; for an image, run: uidready scan %s", args[0], shellquote.Join(args[0]))
	case f.live:
		f.options.Cluster = &f.cluster
	}
	f.options.Paths, f.options.Stdin = args, cmd.InOrStdin()
	f.options.Skip = []string{f.emit.patch, f.emit.scc}
	return nil
}
