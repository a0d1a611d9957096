package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

type diskView struct {
	File string `json:"file"`
	GiB  int64  `json:"gib"`
	Thin bool   `json:"thin"`
}

type nicView struct {
	Network string `json:"network"`
	Mac     string `json:"mac"`
}

type vmView struct {
	ID           string            `json:"id"`
	Name         string            `json:"name"`
	Folder       string            `json:"folder"`
	Pool         string            `json:"pool"`
	Host         string            `json:"host"`
	UUID         string            `json:"uuid"`
	InstanceUUID string            `json:"instanceUuid"`
	PoweredOn    bool              `json:"poweredOn"`
	Version      string            `json:"version"`
	CPUs         int32             `json:"cpus"`
	MemoryMiB    int32             `json:"memoryMib"`
	ExtraConfig  map[string]string `json:"extraConfig"`
	Disks        []diskView        `json:"disks"`
	Nics         []nicView         `json:"nics"`
	Pci          []string          `json:"pci"`
}

func extraConfig(vm *simulator.VirtualMachine) map[string]string {
	options := map[string]string{}
	for _, option := range vm.Config.ExtraConfig {
		options[option.GetOptionValue().Key] = fmt.Sprint(option.GetOptionValue().Value)
	}
	return options
}

func disks(vm *simulator.VirtualMachine) []diskView {
	views := []diskView{}
	for _, device := range vm.Config.Hardware.Device {
		if disk, ok := device.(*types.VirtualDisk); ok {
			backing := disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo)
			views = append(views, diskView{backing.FileName, disk.CapacityInKB >> 20, *backing.ThinProvisioned})
		}
	}
	return views
}

func (l *lab) nameOf(reference *types.ManagedObjectReference) string {
	if reference != nil {
		if entity, ok := l.registry().Get(*reference).(mo.Entity); ok {
			return entity.Entity().Name
		}
	}
	return ""
}

// vms lists every VM that is not a template, by name.
func (l *lab) vms() []vmView {
	views := []vmView{}
	for _, entity := range l.registry().All("VirtualMachine") {
		vm := entity.(*simulator.VirtualMachine)
		l.context().WithLock(vm, func() {
			if !vm.Config.Template && vm.Runtime.Host != nil {
				views = append(views, l.view(vm))
			}
		})
	}
	slices.SortFunc(views, func(a, b vmView) int { return strings.Compare(a.Name, b.Name) })
	return views
}

func (l *lab) view(vm *simulator.VirtualMachine) vmView {
	view := vmView{
		ID: vm.Self.Value, Name: vm.Name,
		Folder: l.nameOf(vm.Parent), Pool: l.nameOf(vm.ResourcePool), Host: l.nameOf(vm.Runtime.Host),
		UUID: vm.Config.Uuid, InstanceUUID: vm.Config.InstanceUuid, Version: vm.Config.Version,
		PoweredOn: vm.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn,
		CPUs:      vm.Config.Hardware.NumCPU, MemoryMiB: vm.Config.Hardware.MemoryMB,
		ExtraConfig: extraConfig(vm), Disks: disks(vm), Nics: []nicView{}, Pci: []string{},
	}
	for _, device := range vm.Config.Hardware.Device {
		network := ""
		switch backing := device.GetVirtualDevice().Backing.(type) {
		case *types.VirtualEthernetCardNetworkBackingInfo:
			network = backing.DeviceName
		case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
			network = l.nameOf(&types.ManagedObjectReference{Type: "DistributedVirtualPortgroup", Value: backing.Port.PortgroupKey})
		case *types.VirtualPCIPassthroughVmiopBackingInfo:
			view.Pci = append(view.Pci, backing.Vgpu)
		case *types.VirtualPCIPassthroughDynamicBackingInfo:
			allowed := backing.AllowedDevice[0]
			view.Pci = append(view.Pci, fmt.Sprintf("%d:%d", allowed.VendorId, allowed.DeviceId))
		}
		if card, ok := device.(types.BaseVirtualEthernetCard); ok {
			view.Nics = append(view.Nics, nicView{network, card.GetVirtualEthernetCard().MacAddress})
		}
	}
	return view
}
