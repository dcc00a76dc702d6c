package outfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"
)

// draft is the temporary file that becomes a destination once it is complete.
type draft struct {
	*os.File
	of destination
}

// drafts holds those that are being written.
var drafts = struct {
	sync.Mutex
	open      map[*draft]bool
	abandoned bool
}{open: map[*draft]bool{}}

// Abandon removes the files that are still being written, and makes later ones fail. It is for a
// process that exits without waiting for its goroutines.
func Abandon() {
	drafts.Lock()
	defer drafts.Unlock()
	drafts.abandoned = true
	for d := range drafts.open {
		d.remove()
	}
}

// newDraft is os.CreateTemp with the permissions of an ordinary new file. The draft must be discarded.
func newDraft(of destination) (*draft, error) {
	drafts.Lock()
	defer drafts.Unlock()
	if drafts.abandoned {
		return nil, errors.New("the process is ending")
	}
	name := filepath.Join(filepath.Dir(of.path), ".refract-"+rand.Text()+".tmp")
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	d := &draft{f, of}
	drafts.open[d] = true
	return d, nil
}

func (d *draft) commit() error {
	if old := d.of.info; old != nil {
		if err := d.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := errors.Join(d.Sync(), d.Close()); err != nil {
		return err
	}
	return os.Rename(d.Name(), d.of.path)
}

func (d *draft) discard() {
	drafts.Lock()
	defer drafts.Unlock()
	d.remove()
	delete(drafts.open, d)
}

func (d *draft) remove() { _, _ = d.Close(), os.Remove(d.Name()) } // both fail, harmlessly, after a commit
