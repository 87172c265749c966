package tarlayer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/gzip"
)

// Blob is a gzipped layer on the host.
type Blob struct {
	Path   string
	Digest v1.Hash
	Size   int64
}

// Gzip stores the tar that write gives as a new file in dir. After an error too, the caller must remove it.
func Gzip(dir string, write func(io.Writer) error) (Blob, error) {
	file, err := os.CreateTemp(dir, "layer")
	if err != nil {
		return Blob{}, err
	}
	sum := sha256.New()
	compressor := gzip.NewWriter(io.MultiWriter(file, sum))
	err = cmp.Or(write(compressor), compressor.Close())
	size, seekErr := file.Seek(0, io.SeekCurrent)
	digest := v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(sum.Sum(nil))}
	return Blob{file.Name(), digest, size}, cmp.Or(err, seekErr, file.Close())
}
