package main

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// guests plays VMware Tools: simulated VMs do not boot, so nothing else would report an address.
type guests struct {
	lab    *lab
	silent atomic.Bool
	leases atomic.Int32
}

func watchGuests(l *lab) *guests {
	g := &guests{lab: l}
	l.registry().AddHandler(g)
	return g
}

func (*guests) Reference() types.ManagedObjectReference {
	return types.ManagedObjectReference{Type: "Guests", Value: "guests"}
}
func (*guests) PutObject(*simulator.Context, mo.Reference)                    {}
func (*guests) RemoveObject(*simulator.Context, types.ManagedObjectReference) {}

func (g *guests) UpdateObject(_ *simulator.Context, changed mo.Reference, changes []types.PropertyChange) {
	for _, change := range changes {
		if change.Name == "runtime.powerState" && change.Val == types.VirtualMachinePowerStatePoweredOn && !g.silent.Load() {
			go g.report(changed.Reference(), nil)
		}
	}
}

var staticAddress = regexp.MustCompile(`(?m)^      - "([0-9a-f.:]+)/\d+"$`)

// report gives the first NIC the addresses asked for. Without any, each NIC gets the static
// addresses in its metadata, or else a lease.
func (g *guests) report(reference types.ManagedObjectReference, asked []string) {
	vm, ok := g.lab.registry().Get(reference).(*simulator.VirtualMachine)
	if !ok {
		return
	}
	ctx := g.lab.context()
	ctx.WithLock(vm, func() {
		metadata, _ := base64.StdEncoding.DecodeString(extraConfig(vm)["guestinfo.metadata"])
		nics := slices.Clone(vm.Guest.Net)
		for i := range nics {
			_, section, _ := strings.Cut(string(metadata), `macaddress: "`+nics[i].MacAddress)
			section, _, _ = strings.Cut(section, "macaddress:")
			var addresses []string
			for _, match := range staticAddress.FindAllStringSubmatch(section, -1) {
				addresses = append(addresses, match[1])
			}
			if i == 0 && asked != nil {
				addresses = asked
			} else if addresses == nil {
				lease := g.leases.Add(1)
				addresses = []string{fmt.Sprintf("198.18.%d.%d", lease/250, lease%250+1)}
			}
			nics[i].IpAddress = append([]string{"fe80::1"}, addresses...)
		}
		ctx.Update(vm, []types.PropertyChange{
			{Name: "guest.toolsRunningStatus", Val: "guestToolsRunning"},
			{Name: "guest.guestStateChangeSupported", Val: true},
			{Name: "guest.net", Val: nics},
		})
	})
}
