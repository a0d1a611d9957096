package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/crypto"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vapi/cluster"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

const (
	templateName   = "ubuntu"
	computeCluster = "DC0_C0"
	datastoreName  = "LocalDS_0"
)

// arguments is the union of what the commands take.
type arguments struct {
	rule
	Name, Path, Folder, Category, Password, InstanceUUID, Type string
	HostGroup, VMGroup, UUID                                   string
	On, Template                                               bool
	Addresses                                                  []string
	ExtraConfig                                                map[string]string
}

// control serves POST /<command> with a JSON body.
func (l *lab) control(w http.ResponseWriter, r *http.Request) {
	defer func() {
		if problem := recover(); problem != nil {
			http.Error(w, fmt.Sprint(problem), http.StatusBadRequest)
		}
	}()
	var a arguments
	check(json.NewDecoder(r.Body).Decode(&a))
	check(json.NewEncoder(w).Encode(l.command(path.Base(r.URL.Path), a)))
}

func (l *lab) command(name string, a arguments) any {
	switch name {
	case "vms":
		return l.vms()
	case "sessions":
		return map[string]int{"soap": len(l.soapSessions()), "rest": len(l.restSessions())}
	case "expire-sessions":
		l.expireSessions()
	case "silence-guests":
		l.guests.silent.Store(a.On)
	case "report-addresses":
		l.guests.report(l.vm(a.Name).Reference(), a.Addresses)
	case "connect-host":
		l.connectHost(l.vm(a.Name), a.On)
	case "create-folder":
		must(must(l.finder.Folder(background, path.Dir(a.Path))).CreateFolder(background, path.Base(a.Path)))
	case "create-pool":
		parent := must(l.finder.ResourcePool(background, path.Dir(a.Path)))
		must(parent.Create(background, path.Base(a.Path), types.DefaultResourceConfigSpec()))
	case "create-vm":
		return l.view(l.simulated(l.createVM(a)))
	case "configure-vm":
		wait(l.vm(a.Name).Reconfigure(background, types.VirtualMachineConfigSpec{ExtraConfig: options(a.ExtraConfig)}))
	case "power":
		l.power(l.vm(a.Name), a.On)
	case "remove-vm":
		vm := l.vm(a.Name)
		l.power(vm, false)
		wait(vm.Destroy(background))
	case "snapshot":
		return l.snapshot(cmp.Or(a.Path, templateName), a.Name)
	case "attach-volume":
		return l.attachVolume(l.vm(a.Name))
	case "create-key-provider":
		check(must(crypto.GetManagerKmip(l.soap.Client)).RegisterKmsCluster(background, a.Name,
			types.KmipClusterInfoKmsManagementTypeUnknown))
	case "create-groups":
		l.createGroups(a.HostGroup, a.VMGroup)
	case "group-members":
		return l.groupMembers(a.VMGroup)
	case "create-tag", "tagged", "modules", "create-library-item":
		return l.restCommand(name, a)
	default:
		return l.front.command(name, a)
	}
	return nil
}

func (f *front) command(name string, a arguments) any {
	f.Lock()
	defer f.Unlock()
	switch name {
	case "calls":
		return append([]call{}, f.calls...)
	case "call-count":
		return len(f.calls)
	case "violations":
		return append([]string{}, f.violations...)
	case "destroyed-disks":
		return append([]string{}, f.destroyedDisks...)
	case "set-password":
		f.password = a.Password
	case "inject":
		f.rules = append(f.rules, &a.rule)
	case "heal":
		f.rules = nil
		close(f.released)
		f.released = make(chan struct{})
	default:
		panic("unknown command " + name)
	}
	return nil
}

func (l *lab) restCommand(name string, a arguments) any {
	l.front.restTurn.Lock()
	defer l.front.restTurn.Unlock()
	switch name {
	case "create-tag":
		return l.createTag(a)
	case "tagged":
		return l.names(must(tags.NewManager(l.rest).ListAttachedObjects(background, a.Name)))
	case "modules":
		manager, members := cluster.NewManager(l.rest), map[string][]string{}
		for _, module := range must(manager.ListModules(background)) {
			members[module.Module] = l.names(references(must(manager.ListModuleMembers(background, module.Module))))
		}
		return members
	default:
		return l.createLibraryItem(a.Name, a.Type)
	}
}

func references(list []types.ManagedObjectReference) (objects []mo.Reference) {
	for _, reference := range list {
		objects = append(objects, reference)
	}
	return objects
}

// names leaves out objects that are gone, as vCenter would.
func (l *lab) names(objects []mo.Reference) []string {
	names := []string{}
	for _, o := range objects {
		if name := l.nameOf(new(o.Reference())); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (l *lab) soapSessions() (keys []string) {
	var manager mo.SessionManager
	check(l.soap.RetrieveOne(background, *l.soap.ServiceContent.SessionManager, []string{"sessionList"}, &manager))
	for _, session := range manager.SessionList {
		if session.UserName == user {
			keys = append(keys, session.Key)
		}
	}
	return keys
}

func (l *lab) restSessions() []string {
	l.front.Lock()
	defer l.front.Unlock()
	return slices.Collect(maps.Keys(l.front.restSessions))
}

func (l *lab) expireSessions() {
	if keys := l.soapSessions(); len(keys) > 0 {
		check(l.soap.SessionManager.TerminateSession(background, keys))
	}
	for _, id := range l.restSessions() {
		r := httptest.NewRequest(http.MethodDelete, restSession, nil)
		r.Header.Set(restSessionHeader, id)
		l.front.serveRest(httptest.NewRecorder(), r, "DELETE "+restSession, nil)
	}
}

func (l *lab) vm(name string) *object.VirtualMachine {
	return must(l.finder.VirtualMachine(background, name))
}

func (l *lab) simulated(vm *object.VirtualMachine) *simulator.VirtualMachine {
	return l.registry().Get(vm.Reference()).(*simulator.VirtualMachine)
}

// makeTemplate turns the model's only VM into the template.
func (l *lab) makeTemplate() error {
	vm := l.vm("*")
	wait(vm.Rename(background, templateName))
	return vm.MarkAsTemplate(background)
}

func options(values map[string]string) (list []types.BaseOptionValue) {
	for key, value := range values {
		list = append(list, &types.OptionValue{Key: key, Value: value})
	}
	return list
}

func (l *lab) createVM(a arguments) *object.VirtualMachine {
	pool := must(l.finder.DefaultResourcePool(background)).Reference()
	made := wait(l.vm("/DC0/vm/"+templateName).Clone(background, must(l.finder.FolderOrDefault(background, a.Folder)), a.Name,
		types.VirtualMachineCloneSpec{
			Location: types.VirtualMachineRelocateSpec{Pool: &pool},
			Config:   &types.VirtualMachineConfigSpec{Uuid: a.UUID, InstanceUuid: a.InstanceUUID, ExtraConfig: options(a.ExtraConfig)},
			Template: a.Template,
			PowerOn:  a.On,
		}))
	return object.NewVirtualMachine(l.soap.Client, made.Result.(types.ManagedObjectReference))
}

func (l *lab) power(vm *object.VirtualMachine, on bool) {
	running := must(vm.PowerState(background)) == types.VirtualMachinePowerStatePoweredOn
	if on && !running {
		wait(vm.PowerOn(background))
	} else if running && !on {
		wait(vm.PowerOff(background))
	}
}

func (l *lab) snapshot(template, name string) string {
	return wait(l.vm(template).CreateSnapshot(background, name, "", false, false)).Result.(types.ManagedObjectReference).Value
}

// connectHost sets the state of a VM's host, and with it that of all the host's VMs.
func (l *lab) connectHost(vm *object.VirtualMachine, connected bool) {
	state := "disconnected"
	if connected {
		state = "connected"
	}
	host := l.registry().Get(*l.simulated(vm).Runtime.Host).(*simulator.HostSystem)
	l.registry().AtomicUpdate(l.context(), host, []types.PropertyChange{
		{Name: "runtime.connectionState", Val: types.HostSystemConnectionState(state)},
	})
	for _, guest := range host.Vm {
		l.registry().AtomicUpdate(l.context(), l.registry().Get(guest), []types.PropertyChange{
			{Name: "runtime.connectionState", Val: types.VirtualMachineConnectionState(state)},
		})
	}
}

// attachVolume attaches a first class disk, as the CSI driver does, and returns its file.
func (l *lab) attachVolume(vm *object.VirtualMachine) string {
	devices := must(vm.Device(background))
	datastore := must(l.finder.DefaultDatastore(background))
	directory := datastore.Path("fcd")
	_ = object.NewFileManager(l.soap.Client).MakeDirectory(background, directory, must(l.finder.DefaultDatacenter(background)), true)
	id := fmt.Sprintf("%s-%d", vm.Reference().Value, len(devices))
	file := fmt.Sprintf("%s/%s.vmdk", directory, id)
	disk := devices.CreateDisk(must(devices.FindDiskController("")), datastore.Reference(), file)
	disk.CapacityInKB, disk.VDiskId = 1<<20, &types.ID{Id: id}
	check(vm.AddDevice(background, disk))
	return file
}

// createGroups makes a group of the first host, an empty VM group, and the rule that ties them.
func (l *lab) createGroups(hostGroup, vmGroup string) {
	compute := must(l.finder.ClusterComputeResource(background, computeCluster))
	host := must(l.finder.HostSystem(background, computeCluster+"_H0")).Reference()
	add := types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationAdd}
	wait(compute.Reconfigure(background, &types.ClusterConfigSpecEx{
		GroupSpec: []types.ClusterGroupSpec{
			{ArrayUpdateSpec: add, Info: &types.ClusterHostGroup{
				ClusterGroupInfo: types.ClusterGroupInfo{Name: hostGroup}, Host: []types.ManagedObjectReference{host}}},
			{ArrayUpdateSpec: add, Info: &types.ClusterVmGroup{ClusterGroupInfo: types.ClusterGroupInfo{Name: vmGroup}}},
		},
		RulesSpec: []types.ClusterRuleSpec{{ArrayUpdateSpec: add, Info: &types.ClusterVmHostRuleInfo{
			ClusterRuleInfo: types.ClusterRuleInfo{Name: vmGroup + "-rule", Enabled: new(true)},
			VmGroupName:     vmGroup, AffineHostGroupName: hostGroup,
		}}},
	}, true))
}

func (l *lab) groupMembers(name string) []string {
	compute := must(l.finder.ClusterComputeResource(background, computeCluster))
	for _, group := range must(compute.Configuration(background)).Group {
		if vms, ok := group.(*types.ClusterVmGroup); ok && vms.Name == name {
			return l.names(references(vms.Vm))
		}
	}
	panic("no VM group is named " + name)
}

// createTag makes the tag and its category if need be, and attaches it to the object at Path.
func (l *lab) createTag(a arguments) string {
	manager := tags.NewManager(l.rest)
	if _, err := manager.GetCategory(background, a.Category); err != nil {
		must(manager.CreateCategory(background, &tags.Category{Name: a.Category, Cardinality: "MULTIPLE"}))
	}
	category := must(manager.GetCategory(background, a.Category))
	if _, err := manager.GetTagForCategory(background, a.Name, category.ID); err != nil {
		must(manager.CreateTag(background, &tags.Tag{Name: a.Name, CategoryID: category.ID}))
	}
	tag := must(manager.GetTagForCategory(background, a.Name, category.ID))
	if a.Path != "" {
		target := must(object.NewSearchIndex(l.soap.Client).FindByInventoryPath(background, strings.TrimPrefix(a.Path, "/")))
		check(manager.AttachTag(background, tag.ID, target))
	}
	return tag.ID
}
