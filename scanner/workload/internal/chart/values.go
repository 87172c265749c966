package chart

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/uidready/uidready/layers/textfile"
)

func (o Options) values() (map[string]any, error) {
	values := map[string]any{}
	for _, name := range o.ValuesFiles {
		text, err := textfile.Read(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read the values file %s: %w", name, textfile.Cause(err))
		}
		more, err := loader.LoadValues(bytes.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("failed to parse %s: %w%s", name, err, textfile.YAMLHint(string(text)))
		}
		values = loader.MergeMaps(values, more)
	}
	for _, setting := range o.Set {
		if err := strvals.ParseInto(setting, values); err != nil {
			return nil, fmt.Errorf("failed parsing a value to set: %w", err)
		}
	}
	for _, setting := range o.SetString {
		if err := strvals.ParseIntoString(setting, values); err != nil {
			return nil, fmt.Errorf("failed parsing a string to set: %w", err)
		}
	}
	return values, nil
}

// dropRemoteSchemas takes away each values schema that refers to another document, which Helm would fetch.
func dropRemoteSchemas(chart *chartv2.Chart) (warnings []string, err error) {
	for _, member := range family(chart) {
		if member.Schema == nil {
			continue
		}
		if remote, err := compile(member.Schema); remote != "" {
			member.Schema = nil
			warnings = append(warnings, fmt.Sprintf("the values of chart %s were not checked against its schema, "+
				"which refers to %s; nothing is fetched here, so check them with helm lint", member.Name(), remote))
		} else if err != nil {
			return nil, fmt.Errorf("values.schema.json of chart %s: %w", member.Name(), err)
		}
	}
	return warnings, nil
}

// compile returns the first other document that a schema needs, if any.
func compile(schema []byte) (remote string, err error) {
	const name = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return "", err
	}
	var offline offlineLoader
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(&offline)
	if err = compiler.AddResource(name, document); err == nil {
		_, err = compiler.Compile(name)
	}
	return offline.asked, err
}

// offlineLoader answers with the schema that allows everything, as Helm does for a URN.
type offlineLoader struct{ asked string }

func (l *offlineLoader) Load(url string) (any, error) {
	if l.asked == "" && !strings.HasPrefix(url, "urn:") {
		l.asked = url
	}
	return true, nil
}
