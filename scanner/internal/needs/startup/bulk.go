package startup

import (
	"fmt"
	"maps"

	"github.com/uidready/uidready/layers/rootfs"
)

// The bounds on what one run reads in bulk.
const (
	maxBulkPasses = 4
	maxBulkBytes  = 48 << 20
	maxWhole      = 128 << 20
)

// bulk holds the files that were read for searches of whole trees.
type bulk struct {
	contents map[*rootfs.Node][]byte
	passes   int
	size     int64
}

// ReadWhole gives all of a file of the image, of which ReadBytes may give a stub. It gives nothing of a very large one.
func (r *Run) ReadWhole(name string) []byte {
	node := r.tree.Resolve(name).Node
	if !r.IsOfImage(name) || isMade(node) || node.Size > maxWhole {
		return nil
	}
	contents, err := r.Container.Image.WholeContents(r.ctx, []*rootfs.Node{node})
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("read %s: %w", name, err)
	}
	return contents[node]
}

// ReadMany gives the content of files by name, for one pass over the layers. Those that stay unknown are left out.
func (r *Run) ReadMany(names []string) map[string][]byte {
	if r.bulk.contents == nil {
		r.bulk.contents = map[*rootfs.Node][]byte{}
	}
	nodes := map[string]*rootfs.Node{}
	var unread []*rootfs.Node
	for _, name := range names {
		node := r.tree.Resolve(name).Node
		if node == nil || node.Type != rootfs.File {
			continue
		}
		nodes[name] = node
		if node.Kept == nil && node.Size > 0 && r.bulk.contents[node] == nil && r.bulk.size+node.Size <= maxBulkBytes {
			unread, r.bulk.size = append(unread, node), r.bulk.size+node.Size
		}
	}
	if len(unread) > 0 && r.bulk.passes < maxBulkPasses {
		r.bulk.passes++
		contents, err := r.Container.Image.WholeContents(r.ctx, unread)
		maps.Copy(r.bulk.contents, contents)
		if err != nil && r.err == nil {
			r.err = fmt.Errorf("read %s and the files beside it: %w", names[0], err)
		}
	}
	found := map[string][]byte{}
	for name, node := range nodes {
		if node.Kept != nil || node.Size == 0 {
			if string(node.Kept) != Unknown {
				found[name] = node.Kept
			}
		} else if content := r.bulk.contents[node]; content != nil {
			found[name] = content
		}
	}
	return found
}
