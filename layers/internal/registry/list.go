package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
)

const (
	catalogScope = "registry:catalog:*"

	maxPageSize = 32 << 20
	maxPages    = 20_000
	maxListSize = 128 << 20
)

// Tags lists a repository's tags, from the first of its mirrors or its registry that has it.
func (c *Client) Tags(ctx context.Context, name imageref.Name) (tags []string, err error) {
	err = c.firstSource(ctx, name, func(r *Repository) (err error) {
		tags, err = r.puller(r.pages()).List(ctx, r.repository)
		return notFound(err, "repository not found")
	})
	return sorted(tags, imageref.IsTag), err
}

// Catalog lists the paths of the repositories at or below prefix, whose own path may be empty.
func (c *Client) Catalog(ctx context.Context, prefix imageref.Name) (paths []string, err error) {
	s, err := c.direct(ctx, prefix, catalogScope)
	if err == nil {
		paths, err = s.puller(s.pages()).Catalog(ctx, s.repository.Registry)
	}
	if hasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed) {
		err = fmt.Errorf("the registry has no catalog, so name its repositories yourself: %w", withoutURL(err))
	}
	return sorted(paths, func(path string) bool {
		return imageref.IsPath(path) && (prefix.Path == "" || strings.HasPrefix(path+"/", prefix.Path+"/"))
	}), c.explain(err, false)
}

func sorted(names []string, wanted func(string) bool) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !wanted(name) })
}

// nextLink leaves out the host: behind a proxy, a registry may give its inner address.
var nextLink = regexp.MustCompile(`<(?:https?://[^/>]*)?([^>]*)>[^<]*\brel="?next\b`)

// pages carries the requests for one list, which the library would follow without end.
func (s *session) pages() roundTripper {
	seen, size := map[string]bool{}, 0
	return func(req *http.Request) (*http.Response, error) {
		if seen[req.URL.String()] || len(seen) == maxPages || size > maxListSize {
			return nil, fmt.Errorf("the list of %s does not end: stopped after %d pages", s.host.name, len(seen))
		}
		seen[req.URL.String()] = true
		resp, page, err := s.fetch(req, maxPageSize)
		if err != nil {
			return nil, err
		}
		if size += len(page); !json.Valid(page) {
			return nil, fmt.Errorf("%s sent no JSON list", s.host.name)
		}
		next := nextLink.FindStringSubmatch(strings.Join(resp.Header.Values("Link"), ","))
		if resp.Header.Del("Link"); next != nil {
			resp.Header.Set("Link", "<"+next[1]+">")
		}
		return resp, nil
	}
}
