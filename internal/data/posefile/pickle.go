package posefile

import "errors"

// errPickle refuses Python's pickles, as loading one runs whatever code its author chose.
var errPickle = errors.New("it is a Python pickle, which can run code and so is never loaded. If you trust it, " +
	"load it in Python and save each video as an array of frames x joints x 3, or for PYSKL and MMAction2: " +
	`numpy.savez("video.npz", keypoint=video["keypoint"], keypoint_score=video["keypoint_score"])`)

// isPickle recognises the opcode PROTO, with which pickles of protocols 2 to 5 start.
func isPickle(head []byte) bool {
	return len(head) > 1 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5
}
