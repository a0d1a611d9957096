package main

import (
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// search calls the simulator's search index without its lock. A search that runs beside many clones
// can leave that lock held for good, and the index has no state for it to guard.
type search struct{ index simulator.SearchIndex }

func (*search) Reference() reference { return reference{Type: "Search", Value: "search"} }
func (*search) Lock()                {}
func (*search) Unlock()              {}

func (s *search) FindAllByUuid(ctx *simulator.Context, request *types.FindAllByUuid) soap.HasFault {
	return s.index.FindAllByUuid(ctx, request)
}

func (s *search) FindChild(ctx *simulator.Context, request *types.FindChild) soap.HasFault {
	return s.index.FindChild(ctx, request)
}
