package main

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

type reference = types.ManagedObjectReference

// watches serves WaitForUpdatesEx for a filter over a list view. The simulator's own reads every
// listed object again for each change anywhere, and falls minutes behind at 200 VMs.
type watches struct {
	mutex sync.Mutex
	// How often each object has changed.
	changes map[reference]int
	// How often any has.
	total atomic.Int64
	// For each collector, the count at which it last reported each object.
	reported map[reference]map[reference]int
}

// replaceMethods routes the calls that the simulator serves badly to watches and search.
func replaceMethods(l *lab) {
	w := &watches{changes: map[reference]int{}, reported: map[reference]map[reference]int{}}
	l.registry().AddHandler(w)
	l.registry().Handler = func(ctx *simulator.Context, call *simulator.Method) (handler mo.Reference, _ types.BaseMethodFault) {
		if call.Name == "FindAllByUuid" || call.Name == "FindChild" {
			handler = new(search)
		} else if call.Name == "WaitForUpdatesEx" && ctx.Session != nil {
			if filter, _ := listFilter(ctx, call.This); filter != nil {
				handler = w
			}
		}
		if handler != nil {
			// Or the object that the call names would take it back.
			call.This = handler.Reference()
		}
		return handler, nil
	}
}

func (*watches) Reference() reference { return reference{Type: "Watches", Value: "watches"} }

// The simulator locks a call's handler, and waits must not take turns.
func (*watches) Lock()   {}
func (*watches) Unlock() {}

func (*watches) PutObject(*simulator.Context, mo.Reference) {}

func (w *watches) UpdateObject(ctx *simulator.Context, object mo.Reference, _ []types.PropertyChange) {
	w.RemoveObject(ctx, object.Reference())
}

func (w *watches) RemoveObject(_ *simulator.Context, object reference) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.changes[object]++
	w.total.Add(1)
}

// listFilter returns a collector's only filter with its view, if that is a list.
func listFilter(ctx *simulator.Context, collector reference) (*simulator.PropertyFilter, *simulator.ListView) {
	if owner, ok := ctx.Session.Get(collector).(*simulator.PropertyCollector); ok && len(owner.Filter) == 1 {
		if filter, ok := ctx.Session.Get(owner.Filter[0]).(*simulator.PropertyFilter); ok {
			if list, ok := ctx.Session.Get(filter.Spec.ObjectSet[0].Obj).(*simulator.ListView); ok {
				return filter, list
			}
		}
	}
	return nil, nil
}

func (w *watches) WaitForUpdatesEx(ctx *simulator.Context, request *types.WaitForUpdatesEx) soap.HasFault {
	filter, list := listFilter(ctx, request.This)
	deadline := time.Now().Add(time.Duration(*request.Options.MaxWaitSeconds) * time.Second)
	body := &methods.WaitForUpdatesExBody{Res: new(types.WaitForUpdatesExResponse)}
	var listed []reference
	seen := int64(-1)
	for {
		// Looking at every object each time would cost more than all that a benchmark asks for.
		total := w.total.Load()
		isStale := total != seen
		seen = total
		ctx.WithLock(list, func() {
			if !slices.Equal(listed, list.View) {
				listed, isStale = slices.Clone(list.View), true
			}
		})
		var updates []types.ObjectUpdate
		if isStale {
			for object, kind := range w.due(request.This, listed, int(request.Options.MaxObjectUpdates)) {
				updates = append(updates, describe(ctx, request.This, filter.Spec.PropSet, object, kind))
			}
		}
		if len(updates) > 0 || request.Version == "" {
			body.Res.Returnval = &types.UpdateSet{
				Version:   "-",
				FilterSet: []types.PropertyFilterUpdate{{Filter: filter.Self, ObjectSet: updates}},
			}
			return body
		}
		if time.Now().After(deadline) {
			return body
		}
		time.Sleep(40 * time.Millisecond)
	}
}

// due returns up to most objects that a collector has yet to report, and counts them as reported.
func (w *watches) due(collector reference, listed []reference, most int) map[reference]types.ObjectUpdateKind {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	due, before, after := map[reference]types.ObjectUpdateKind{}, w.reported[collector], map[reference]int{}
	for _, object := range listed {
		count, known := before[object]
		if len(due) < most && (!known || count != w.changes[object]) {
			due[object] = types.ObjectUpdateKindEnter
			if known {
				due[object] = types.ObjectUpdateKindModify
			}
			count, known = w.changes[object], true
		}
		if known {
			after[object] = count
		}
	}
	for object := range before {
		if _, stays := after[object]; !stays {
			due[object] = types.ObjectUpdateKindLeave
		}
	}
	w.reported[collector] = after
	return due
}

func describe(ctx *simulator.Context, collector reference, wanted []types.PropertySpec,
	object reference, kind types.ObjectUpdateKind) types.ObjectUpdate {
	gone := types.ObjectUpdate{Obj: object, Kind: types.ObjectUpdateKindLeave}
	owner, ok := ctx.Session.Get(collector).(*simulator.PropertyCollector)
	if !ok || kind == types.ObjectUpdateKindLeave {
		return gone
	}
	reply := owner.RetrieveProperties(ctx, &types.RetrieveProperties{
		SpecSet: []types.PropertyFilterSpec{{PropSet: wanted, ObjectSet: []types.ObjectSpec{{Obj: object}}}},
	}).(*methods.RetrievePropertiesBody)
	if reply.Res == nil || len(reply.Res.Returnval) == 0 {
		return gone
	}
	update := types.ObjectUpdate{Obj: object, Kind: kind}
	for _, property := range reply.Res.Returnval[0].PropSet {
		update.ChangeSet = append(update.ChangeSet,
			types.PropertyChange{Name: property.Name, Op: types.PropertyChangeOpAssign, Val: property.Val})
	}
	return update
}
