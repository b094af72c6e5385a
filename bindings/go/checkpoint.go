package tenon

import "io"

// SaveTo writes the bytes that [Context.Save] would put in a file.
func (cx *Context) SaveTo(tree any, w io.Writer, options ...SaveOptions) error {
	o := only(cx, options)
	packed := cx.pack(tree)
	defer release(packed)
	saved := cx.begin(tn_save_to_memory).word(packed).options(o.fill).run()
	defer release(saved)
	data := cx.bytesOf(saved)
	if err := cx.TakeErr(); err != nil {
		return err
	}
	// The writer gets copies in Go's memory, so one that wrongly keeps them cannot crash.
	buffer := make([]byte, min(len(data), 1<<20))
	for len(data) > 0 {
		count := copy(buffer, data)
		if _, err := w.Write(buffer[:count]); err != nil {
			return err
		}
		data = data[count:]
	}
	return nil
}

// LoadFrom is [Context.Load] for everything that r has to give.
func (cx *Context) LoadFrom(r io.Reader, options ...LoadOptions) (any, error) {
	o := only(cx, options)
	data, err := io.ReadAll(r)
	cx.Fail(err)
	c := inPlace(cx.begin(tn_load_from_memory), data).int(len(data))
	return cx.unpack(c.maybeString(o.MapLocation).run()), cx.TakeErr()
}

// RestoreFrom is [Context.Restore] for everything that r has to give.
func (cx *Context) RestoreFrom(run any, r io.Reader) error {
	return cx.Scope(func() error {
		file, err := cx.OpenFrom(r)
		if err != nil {
			return err
		}
		cx.RestoreFromTree(run, As[*Dict](cx, file.Tree(cx)))
		return nil
	})
}

// OpenFrom is [Context.OpenFile] for everything that r has to give.
func (cx *Context) OpenFrom(r io.Reader) (*File, error) {
	data, err := io.ReadAll(r)
	cx.Fail(err)
	c := inPlace(cx.begin(tn_file_open_memory), data).int(len(data))
	return owned[File](cx, lend(c, data).run()), cx.TakeErr()
}
