// Look each name up with Go's own resolver, and connect to port 80.
package main

import (
	"errors"
	"fmt"
	"net"
	"os"
)

func main() {
	for _, name := range os.Args[1:] {
		var lookup *net.DNSError
		if _, err := net.Dial("tcp", name+":80"); err == nil {
			fmt.Println("connected")
		} else if errors.As(err, &lookup) && lookup.IsNotFound {
			fmt.Println("no such name")
		} else {
			fmt.Println(err)
		}
	}
}
