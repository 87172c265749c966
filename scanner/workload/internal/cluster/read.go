package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
)

const (
	core    = "/api/v1"
	apps    = "/apis/apps/v1"
	batch   = "/apis/batch/v1"
	rbac    = "/apis/rbac.authorization.k8s.io/v1"
	storage = "/apis/storage.k8s.io/v1"
)

// What is lost with a collection that may not be listed.
const (
	lostWorkloads = "they were not audited"
	lostGrants    = "a workload that they entitle to an SCC may be shown as rejected"
	lostStorage   = "SELinux conflicts are judged without knowing the storage"
)

// Secrets are missing on purpose: no scan uses their values.
var collections = []struct {
	api, resource string
	namespaced    bool
	lost          string
}{
	{apps, "deployments", true, lostWorkloads},
	{apps, "statefulsets", true, lostWorkloads},
	{apps, "daemonsets", true, lostWorkloads},
	{apps, "replicasets", true, lostWorkloads},
	{batch, "cronjobs", true, lostWorkloads},
	{batch, "jobs", true, lostWorkloads},
	{"/apis/apps.openshift.io/v1", "deploymentconfigs", true, lostWorkloads},
	{core, "replicationcontrollers", true, lostWorkloads},
	{core, "pods", true, lostWorkloads},
	{core, "namespaces", false, "UID ranges are assumed, and Pod Security labels do not count"},
	{core, "serviceaccounts", true, "each pod is taken to get a token volume"},
	{core, "configmaps", true, "images are scanned without the files and variables that come from them"},
	{"/apis/security.openshift.io/v1", "securitycontextconstraints", false, "only the stock SCCs count"},
	{rbac, "roles", true, lostGrants},
	{rbac, "rolebindings", true, lostGrants},
	{rbac, "clusterroles", false, lostGrants},
	{rbac, "clusterrolebindings", false, lostGrants},
	{core, "persistentvolumeclaims", true, lostStorage},
	{core, "persistentvolumes", false, lostStorage},
	{storage, "storageclasses", false, lostStorage},
	{storage, "csidrivers", false, lostStorage},
}

// Read fills the inventory from one namespace, or from all if it is empty. ConfigMaps are read only on request.
func (c *Client) Read(ctx context.Context, inv *manifest.Inventory, namespace string, configMaps bool) error {
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return fmt.Errorf("%q is not the name of a namespace", namespace)
	}
	read := func(page []byte) error { return inv.ReadList(ctx, page) }
	sawWorkloads := false
	for _, collection := range collections {
		var err error
		switch {
		case collection.resource == "configmaps" && !configMaps:
		case collection.resource == "namespaces" && namespace != "":
			err = c.readNamespace(ctx, namespace, read)
		case collection.namespaced && namespace != "":
			err = c.list(ctx, path.Join(collection.api, "namespaces", namespace, collection.resource), read)
		default:
			err = c.list(ctx, path.Join(collection.api, collection.resource), read)
		}
		switch code := codeOf(err); {
		case err == nil:
			sawWorkloads = sawWorkloads || collection.lost == lostWorkloads
		case code == http.StatusNotFound && strings.Contains(collection.api, "openshift"):
		case code == http.StatusForbidden:
			severity := report.Warning
			// A cluster also forbids the kinds that it lacks, and a DeploymentConfig shows in its ReplicationController.
			if collection.lost == lostWorkloads && collection.resource != "deploymentconfigs" {
				severity = report.Error
			}
			inv.Notice(severity, nil, "not allowed to list %s, so %s: %v", collection.resource, collection.lost, err)
		case code == http.StatusUnauthorized:
			return fmt.Errorf("the cluster refused the kubeconfig's credentials: %w; log in again", err)
		case code == 0:
			return err
		default:
			inv.Notice(report.Error, nil, "could not list all %s: %v; run the audit again", collection.resource, err)
		}
	}
	if !sawWorkloads {
		inv.Notice(report.Error, nil, "no kind of workload could be listed: ask for the view role, or name a namespace that you may read with -n")
	}
	return nil
}

// readNamespace gets one by name, as its members may do although they may not list namespaces.
func (c *Client) readNamespace(ctx context.Context, name string, read func([]byte) error) error {
	object, err := c.get(ctx, path.Join(core, "namespaces", name), nil)
	if codeOf(err) == http.StatusNotFound {
		return errors.New("the cluster has no namespace " + name + ": name another with -n, or give -A for all")
	} else if err != nil {
		return err
	}
	return read(object)
}
