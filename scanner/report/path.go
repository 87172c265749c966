package report

// PathInfo is one path of an image, as ls prints it.
type PathInfo struct {
	Path string `json:"path"`
	// Type is file, dir, symlink or other. A hard link is a file.
	Type string `json:"type"`
	// Mode is four octal digits.
	Mode string `json:"mode"`
	UID  uint32 `json:"uid"`
	GID  uint32 `json:"gid"`
	// Access is what the arbitrary UID gets, such as "r-x", with links followed and the directories on the way counted.
	Access string `json:"access"`
	// State spells owner and mode with the image's names, such as "root:root drwxr-xr-x".
	State  string `json:"state"`
	Target string `json:"target,omitempty"`
	Size   int64  `json:"size"`
	// Layer is the one that last set the path, from 1.
	Layer int `json:"layer"`
}
