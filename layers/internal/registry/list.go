package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
)

const (
	maxPageSize = 32 << 20
	maxPages    = 20_000
	maxNames    = 1_000_000
)

// Tags lists a repository's tags, from the first of its mirrors or its registry that has it.
func (c *Client) Tags(ctx context.Context, name imageref.Name) (tags []string, err error) {
	err = c.firstSource(ctx, name, func(r *Repository) (err error) {
		tags, err = r.list(ctx, r.url("tags", "list"), imageref.IsTag)
		if hasStatus(err, http.StatusNotFound) {
			err = fmt.Errorf("repository not found: %w", err)
		}
		return err
	})
	return tags, err
}

// Catalog lists the paths of the repositories at or below prefix, whose own path may be empty.
func (c *Client) Catalog(ctx context.Context, prefix imageref.Name) ([]string, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	endpoint, err := config.Direct(prefix)
	if err != nil {
		return nil, err
	}
	s, err := c.session(ctx, endpoint, "registry:catalog:*")
	if err != nil {
		return nil, err
	}
	paths, err := s.list(ctx, s.base.JoinPath("_catalog"), func(path string) bool {
		return imageref.IsPath(path) && (prefix.Path == "" || strings.HasPrefix(path+"/", prefix.Path+"/"))
	})
	if hasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed) {
		err = fmt.Errorf("the registry has no catalog, so name its repositories yourself: %w", err)
	}
	return paths, err
}

var nextLink = regexp.MustCompile(`<([^>]*)>[^<]*\brel="?next\b`)

// list follows a list's pages, and returns its wanted names in order.
func (s *session) list(ctx context.Context, page *url.URL, wanted func(string) bool) ([]string, error) {
	var names []string
	for seen := map[string]bool{}; page != nil; {
		if seen[page.String()] || len(seen) == maxPages || len(names) > maxNames {
			return nil, fmt.Errorf("the list of %s does not end: stopped after %d pages", s.host.name, len(seen))
		}
		seen[page.String()] = true
		raw, header, err := s.fetch(ctx, page, "application/json", maxPageSize)
		if err != nil {
			return nil, err
		}
		var content struct{ Tags, Repositories []string }
		if len(raw) > maxPageSize || json.Unmarshal(raw, &content) != nil {
			return nil, fmt.Errorf("%s sent no JSON list, or one larger than the limit of %d MiB", s.host.name, maxPageSize>>20)
		}
		for _, name := range slices.Concat(content.Tags, content.Repositories) {
			if wanted(name) {
				names = append(names, name)
			}
		}
		if page, err = nextPage(page, header); err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func nextPage(page *url.URL, header http.Header) (*url.URL, error) {
	match := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
	if match == nil {
		return nil, nil
	}
	next, err := page.Parse(match[1])
	if err != nil {
		return nil, fmt.Errorf("the link to the next page: %w", withoutURL(err))
	}
	// Behind a proxy, a registry may give its inner address.
	next.Scheme, next.Host = page.Scheme, page.Host
	return next, nil
}
