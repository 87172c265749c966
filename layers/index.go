package layers

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/uidready/uidready/layers/internal/cache"
	"github.com/uidready/uidready/layers/internal/limits"
	"github.com/uidready/uidready/layers/internal/stream"
	"github.com/uidready/uidready/layers/internal/tarindex"
	"github.com/uidready/uidready/layers/rootfs"
)

// indexer reads layers for all the images of a Client.
type indexer struct {
	disk *cache.Cache
	memo indexMemo
	// verified holds the keys of the local files that this process has verified.
	verified sync.Map
	// streams bounds the layers that are open at once, over all images.
	streams *semaphore.Weighted
	jobs    int
	limit   limits.Usage

	progress   func(Progress)
	progressMu sync.Mutex
}

func newIndexer(cacheDir string, jobs int, progress func(Progress)) *indexer {
	if jobs <= 0 {
		jobs = min(max(runtime.GOMAXPROCS(0), 4), 8)
	}
	return &indexer{
		disk:     cache.New(cacheDir, cache.MaxBytes),
		streams:  semaphore.NewWeighted(int64(jobs)),
		jobs:     jobs,
		limit:    limits.PerImage,
		progress: progress,
	}
}

// imageRead is one pass over the layers of an image.
type imageRead struct {
	*indexer
	image  *Image
	budget *limits.Budget
	meter  *meter
}

// begin prepares to read the layers at the given positions.
func (x *indexer) begin(img *Image, positions []int) *imageRead {
	progress := Progress{Reference: img.Reference}
	for _, position := range positions {
		progress.Total += img.Layers[position].Size
	}
	return &imageRead{
		indexer: x,
		image:   img,
		budget:  limits.NewBudget(x.limit),
		meter:   &meter{mu: &x.progressMu, report: x.progress, now: progress},
	}
}

// indexAll gives the entries of each layer of an image.
func (x *indexer) indexAll(ctx context.Context, img *Image, keeper Keeper) ([][]rootfs.Entry, error) {
	if len(img.Layers) > limits.Layers {
		return nil, limits.Exceeded("the image has more than %d layers", limits.Layers)
	}
	// The largest layer starts first, so that no core waits for it at the end.
	order := make([]int, len(img.Layers))
	for position := range order {
		order[position] = position
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(img.Layers[b].Size, img.Layers[a].Size) })

	read := x.begin(img, order)
	entries := make([][]rootfs.Entry, len(img.Layers))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(x.jobs)
	for _, position := range order {
		group.Go(func() error {
			index, err := read.index(ctx, img.Layers[position], keeper)
			if err != nil {
				return img.layerError(position, err)
			}
			entries[position] = index.Entries
			return nil
		})
	}
	return entries, group.Wait()
}

// index takes a layer's index from memory, from disk or from the layer itself.
func (r *imageRead) index(ctx context.Context, layer Layer, keeper Keeper) (*tarindex.Index, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	key := cacheKey(layer, keeper, "index")
	streamed := false
	index, err := r.memo.get(ctx, key, func() (*tarindex.Index, error) {
		if data, found := r.disk.Get(key); found {
			if index, err := tarindex.Decode(data); err == nil {
				return index, nil
			}
		}
		streamed = true
		return r.streamIndex(ctx, layer, keeper, key)
	})
	if err != nil || streamed {
		return index, err
	}
	if err := r.confirm(ctx, layer); err != nil {
		return nil, err
	}
	return index, r.budget.SpendAll(index.Usage)
}

func (r *imageRead) streamIndex(ctx context.Context, layer Layer, keeper Keeper, key string) (index *tarindex.Index, err error) {
	var keep tarindex.Keep
	if keeper != nil {
		keep = func(e *rootfs.Entry, content io.Reader) []byte {
			kept := keeper.Keep(e, content)
			if masked := keeper.Mask(e, kept); !bytes.Equal(masked, kept) {
				e.Sensitive = &rootfs.Sensitive{Masked: masked, Whole: kept}
				return nil
			}
			return kept
		}
	}
	err = r.stream(ctx, layer, func(t *stream.Tar) (err error) {
		index, err = tarindex.Read(t, r.budget, keep)
		return err
	})
	if err != nil {
		return nil, err
	}
	if r.disk != nil && mayCache(index, keeper) {
		r.disk.Put(key, index.Encode())
	}
	return index, nil
}

func mayCache(index *tarindex.Index, keeper Keeper) bool {
	for i := range index.Entries {
		if keeper != nil && !keeper.MayCache(&index.Entries[i]) {
			return false
		}
	}
	return true
}

// stream gives a layer's tar to use, and fails unless the layer is what its digest names.
func (r *imageRead) stream(ctx context.Context, layer Layer, use func(*stream.Tar) error) error {
	if err := r.streams.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.streams.Release(1)
	stamp, _ := r.image.blobs.stamp(layer)
	sourceCtx, abort := context.WithCancel(ctx)
	defer abort()
	stored, err := r.image.blobs.open(sourceCtx, layer)
	if err != nil {
		return err
	}
	defer stored.Close()
	blob := stream.Blob{Digest: layer.Digest, DiffID: layer.DiffID, Size: layer.Size, Progress: r.meter.add, Abort: abort}
	if err := stream.Read(ctx, stored, blob, r.budget, use); err != nil {
		return err
	}
	r.rememberVerified(layer, stamp)
	return nil
}

// cacheKey holds only what stream verifies. In particular a diff_id that stands beside a digest is a mere claim,
// and the size is there so that a manifest with a wrong one fails with a warm cache too.
func cacheKey(layer Layer, keeper Keeper, item string) string {
	identity := "tar " + layer.DiffID
	if layer.Digest != "" {
		identity = fmt.Sprintf("blob %s %d", layer.Digest, layer.Size)
	}
	kept := "nothing kept"
	if keeper != nil {
		kept = "keeper " + keeper.Version()
	}
	return strings.Join([]string{tarindex.Format, identity, kept, item}, "\x00")
}

func (img *Image) layerError(position int, err error) error {
	layer := img.Layers[position]
	return fmt.Errorf("read layer %d (%s): %w", position+1, cmp.Or(layer.Digest, layer.DiffID), err)
}
