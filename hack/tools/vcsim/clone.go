package main

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// retargetDiskEdits makes a clone's disk edits name the clone's own files. vCenter applies such an
// edit to the copy; the simulator would attach the source's file, and later delete it with the clone.
func (l *lab) retargetDiskEdits(source types.ManagedObjectReference, call *element, request []byte) []byte {
	vm, ok := l.registry().Get(source).(*simulator.VirtualMachine)
	start := bytes.Index(request, []byte("<config>"))
	if !ok || start < 0 {
		return request
	}
	var files []diskView
	l.context().WithLock(vm, func() { files = disks(vm) })
	name, config := call.find("name").Text, request[start:]
	for index, disk := range files {
		suffix := ""
		if index > 0 {
			suffix = fmt.Sprint("_", index)
		}
		own := fmt.Sprintf("[%s] %s/%s%s.vmdk", datastoreName, name, name, suffix)
		config = bytes.ReplaceAll(config, []byte(">"+disk.File+"<"), []byte(">"+own+"<"))
	}
	return slices.Concat(request[:start], config)
}
