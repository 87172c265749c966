// Package cluster reads from a live API server what an audit otherwise takes from files. It only ever sends GET.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	pageSize       = "500"
	requestTimeout = time.Minute
)

// Client is a connection to one cluster.
type Client struct {
	// Namespace is that of the kubeconfig's context.
	Namespace string

	http *http.Client
	base *url.URL
}

// Connect finds the cluster as kubectl does. Either argument may be empty.
func Connect(kubeconfig, contextName string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = kubeconfig, nil, false
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: contextName})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: log in, set KUBECONFIG, or give --kubeconfig")
	} else if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	config.UserAgent, config.Timeout = "uidready", requestTimeout
	c := &Client{}
	if c.Namespace, _, err = loader.Namespace(); err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	if c.base, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	if c.http, err = rest.HTTPClientFor(config); err != nil {
		return nil, fmt.Errorf("use the kubeconfig's credentials: %w", err)
	}
	return c, nil
}

// refusal is an answer other than 200.
type refusal struct {
	code    int
	message string
}

func (r *refusal) Error() string { return r.message }

func codeOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.code
	}
	return 0
}

func (c *Client) get(ctx context.Context, path string, query url.Values) ([]byte, error) {
	address := c.base.JoinPath(path)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("reach the cluster: %w; check the kubeconfig and --context", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode == http.StatusOK {
		return body, err
	}
	var status struct{ Message string }
	_ = json.Unmarshal(body, &status) // a proxy's answer has no message, and the status line will do
	return nil, &refusal{response.StatusCode, cmp.Or(status.Message, response.Status)}
}

// list hands each page of a collection to read.
func (c *Client) list(ctx context.Context, path string, read func(page []byte) error) error {
	query := url.Values{"limit": {pageSize}}
	for {
		page, err := c.get(ctx, path, query)
		if err != nil {
			return err
		}
		var list struct {
			Kind     string
			Metadata struct{ Continue string }
		}
		if err := json.Unmarshal(page, &list); err != nil || !strings.HasSuffix(list.Kind, "List") {
			return fmt.Errorf("%s does not answer as an API server; check the kubeconfig", c.base.Redacted())
		}
		if err := read(page); err != nil || list.Metadata.Continue == "" {
			return err
		}
		query.Set("continue", list.Metadata.Continue)
	}
}

// Version returns the cluster's release of OpenShift, or "" where it has none or will not say.
func (c *Client) Version(ctx context.Context) string {
	var object struct {
		Status struct{ Desired struct{ Version string } }
	}
	if body, err := c.get(ctx, "/apis/config.openshift.io/v1/clusterversions/version", nil); err == nil && json.Unmarshal(body, &object) == nil {
		return object.Status.Desired.Version
	}
	return ""
}
