//go:build !unix

package imagefile

import "os"

// stampOf gives no stamp, since any program may set a file's times here.
func stampOf(*os.File) string { return "" }
