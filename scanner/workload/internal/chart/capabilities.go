package chart

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// openShiftAPIs holds what a default installation adds to Kubernetes, with the kinds that charts ask for.
var openShiftAPIs = map[string]string{
	"apiregistration.k8s.io/v1":            "APIService",
	"apps.openshift.io/v1":                 "DeploymentConfig",
	"authorization.openshift.io/v1":        "Role RoleBinding ClusterRole ClusterRoleBinding",
	"build.openshift.io/v1":                "Build BuildConfig",
	"config.openshift.io/v1":               "APIServer ClusterOperator ClusterVersion Infrastructure Ingress Network Proxy",
	"console.openshift.io/v1":              "ConsoleCLIDownload ConsoleLink ConsolePlugin",
	"image.openshift.io/v1":                "Image ImageStream ImageStreamTag",
	"k8s.cni.cncf.io/v1":                   "NetworkAttachmentDefinition",
	"machineconfiguration.openshift.io/v1": "KubeletConfig MachineConfig MachineConfigPool",
	"metrics.k8s.io/v1beta1":               "NodeMetrics PodMetrics",
	"monitoring.coreos.com/v1":             "Alertmanager PodMonitor Probe Prometheus PrometheusRule ServiceMonitor ThanosRuler",
	"oauth.openshift.io/v1":                "OAuthClient",
	"operator.openshift.io/v1":             "Console DNS IngressController Network",
	"operators.coreos.com/v1":              "OperatorGroup",
	"operators.coreos.com/v1alpha1":        "CatalogSource ClusterServiceVersion Subscription",
	"project.openshift.io/v1":              "Project ProjectRequest",
	"quota.openshift.io/v1":                "ClusterResourceQuota",
	"route.openshift.io/v1":                "Route",
	"security.openshift.io/v1":             "SecurityContextConstraints",
	"snapshot.storage.k8s.io/v1":           "VolumeSnapshot VolumeSnapshotClass VolumeSnapshotContent",
	"template.openshift.io/v1":             "Template TemplateInstance",
	"tuned.openshift.io/v1":                "Tuned",
	"user.openshift.io/v1":                 "Group User",
}

// capabilities describes the cluster as Helm would discover it, once it has installed the chart's CRDs.
// Helm's default list will not do: it has no kinds, and every version that was ever served.
func capabilities(release scc.Release, chart *chartv2.Chart, extra []string) (*common.Capabilities, error) {
	version, err := common.ParseKubeVersion(fmt.Sprintf("v1.%d.0", release.Kubernetes()))
	if err != nil {
		return nil, err
	}
	apis := slices.Clone(extra)
	serve := func(groupVersion, kind string) { apis = append(apis, groupVersion, groupVersion+"/"+kind) }
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		if isServed(gvk.Version, goType, release.Kubernetes()) && !strings.HasSuffix(gvk.Kind, "List") {
			serve(gvk.GroupVersion().String(), gvk.Kind)
		}
	}
	if release.Kubernetes() < 25 { // the client library has forgotten this kind
		serve("policy/v1beta1", "PodSecurityPolicy")
	}
	for groupVersion, kinds := range openShiftAPIs {
		for kind := range strings.FieldsSeq(kinds) {
			serve(groupVersion, kind)
		}
	}
	for _, file := range chart.CRDObjects() {
		decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(file.File.Data))
		for crd := new(apiextensionsv1.CustomResourceDefinition); decoder.Decode(crd) == nil; crd = new(apiextensionsv1.CustomResourceDefinition) {
			for _, version := range crd.Spec.Versions {
				serve(crd.Spec.Group+"/"+version.Name, crd.Spec.Names.Kind)
			}
		}
	}
	slices.Sort(apis)
	return &common.Capabilities{KubeVersion: *version, APIVersions: slices.Compact(apis), HelmVersion: common.DefaultCapabilities.HelmVersion}, nil
}

// isServed reports whether Kubernetes 1.minor serves a type by default.
func isServed(version string, goType reflect.Type, minor int) bool {
	object := reflect.New(goType).Interface()
	lifecycle, known := object.(interface{ APILifecycleIntroduced() (int, int) })
	if !known || strings.Contains(version, "alpha") {
		return false
	}
	if removal, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
		if _, removed := removal.APILifecycleRemoved(); minor >= removed {
			return false
		}
	}
	_, introduced := lifecycle.APILifecycleIntroduced()
	const betasAreOffSince = 24
	return introduced <= minor && (introduced < betasAreOffSince || !strings.Contains(version, "beta"))
}
