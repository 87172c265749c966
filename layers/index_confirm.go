package layers

import "context"

// confirm decides whether a known index may stand for a layer of this image. A registry is asked whether it would
// serve the layer. A local file is hashed again, unless it is the very file that was verified, unchanged.
func (r *imageRead) confirm(ctx context.Context, layer Layer) error {
	if stamp, isFile := r.image.blobs.stamp(layer); isFile && !r.wasVerified(layer, stamp) {
		// The index brings its own account of what the layer costs.
		again := r.begin(r.image, nil)
		again.meter = r.meter
		return again.stream(ctx, layer, nil)
	}
	r.meter.add(layer.Size)
	return r.image.blobs.confirm(ctx, layer)
}

// rememberVerified notes that the file which had stamp before it was read holds the layer.
func (r *imageRead) rememberVerified(layer Layer, stamp string) {
	if now, _ := r.image.blobs.stamp(layer); stamp != "" && now == stamp && !r.wasVerified(layer, stamp) {
		key := verifiedKey(layer, stamp)
		r.verified.Store(key, true)
		r.disk.Put(key, nil)
	}
}

func (x *indexer) wasVerified(layer Layer, stamp string) bool {
	key := verifiedKey(layer, stamp)
	_, found := x.verified.Load(key)
	if !found {
		_, found = x.disk.Get(key)
	}
	return found
}

func verifiedKey(layer Layer, stamp string) string { return cacheKey(layer, nil, "verified "+stamp) }
