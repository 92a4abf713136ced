package external

import (
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// offerFiles hands the program's descriptors to whoever connects to a socket, until stop is called.
// Launchers such as micromamba run close the descriptors that the program should have inherited.
func offerFiles(path string, files []*os.File) (stop func()) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return func() {} // as with a very long TMPDIR; most programs do without the socket
	}
	var descriptors []int
	for _, file := range files {
		descriptors = append(descriptors, int(file.Fd()))
	}
	rights, stopped := unix.UnixRights(descriptors...), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			connection, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			_, _, _ = connection.WriteMsgUnix([]byte{0}, rights, nil) // the program reports a failure
			_ = connection.Close()
		}
	}()
	return func() {
		_ = listener.Close()
		<-stopped
	}
}
