package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/minio/highwayhash"
	"github.com/nats-io/nats-server/v2/server"
)

// repairFolder finishes what a crash cut short while JetStream was creating or updating a stream or a consumer.
// JetStream writes a description and then its checksum, each atomically, and never opens one where they disagree.
func repairFolder(dir string) error {
	streams := filepath.Join(dir, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams")
	return eachFolder(streams, func(stream string) error {
		if err := eachFolder(filepath.Join(stream, "obs"), repairConsumer); err != nil {
			return err
		}
		return repairStream(stream)
	})
}

func eachFolder(parent string, visit func(folder string) error) error {
	entries, err := os.ReadDir(parent)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if err == nil && entry.IsDir() {
			err = visit(filepath.Join(parent, entry.Name()))
		}
	}
	return err
}

// repairConsumer removes a consumer whose creation was never confirmed, so that it can be made again.
func repairConsumer(folder string) error {
	_, err := os.Stat(filepath.Join(folder, server.JetStreamMetaFileSum))
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(folder)
	}
	return err
}

func repairStream(folder string) error {
	description, err := os.ReadFile(filepath.Join(folder, server.JetStreamMetaFile))
	if errors.Is(err, fs.ErrNotExist) {
		return removeIfEmpty(folder)
	}
	// Other damage is not a crash's, and JetStream reports it.
	if err != nil || !json.Valid(description) {
		return err
	}
	key := sha256.Sum256([]byte(filepath.Base(folder)))
	hash, err := highwayhash.New64(key[:])
	if err != nil {
		return err
	}
	hash.Write(description)
	checksum, path := hex.EncodeToString(hash.Sum(nil)), filepath.Join(folder, server.JetStreamMetaFileSum)
	if stored, _ := os.ReadFile(path); string(stored) == checksum {
		return nil
	}
	return renameio.WriteFile(path, []byte(checksum), 0o600)
}

// removeIfEmpty removes a stream that has never held a message.
func removeIfEmpty(folder string) error {
	blocks, err := fs.Glob(os.DirFS(folder), "msgs/*.blk")
	if err != nil {
		return err
	}
	for _, block := range blocks {
		if info, err := os.Stat(filepath.Join(folder, block)); err != nil || info.Size() > 0 {
			return err
		}
	}
	return os.RemoveAll(folder)
}
